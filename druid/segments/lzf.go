package segments

// decodeLZF reads the chunks of Java's compress-lzf library. Sizes are big-endian.
//
//	| "ZV" | 0 | size u16 | bytes |    or    | "ZV" | 1 | size u16 | decoded size u16 | LZF |
func decodeLZF(dst, src []byte) []byte {
	out := dst[:0]
	for len(src) > 0 {
		if len(src) < 5 || string(src[:2]) != "ZV" || src[2] > 1 {
			return nil
		}
		start := 5 + 2*int(src[2])
		end := start + int(be.Uint16(src[3:]))
		if end > len(src) {
			return nil
		}
		from, size := len(out), int(be.Uint16(src[start-2:]))
		if from+size > len(dst) {
			return nil
		}
		if out = out[:from+size]; src[2] == 0 {
			copy(out[from:], src[start:end])
		} else if !expandLZF(out[from:], src[start:end]) {
			return nil
		}
		src = src[end:]
	}
	return out
}

// expandLZF reports whether src fills dst exactly. The top three bits of a control byte are 0 for a
// run of literals, and otherwise the length of a match, which 7 continues in the next byte.
func expandLZF(dst, src []byte) bool {
	done := 0
	for len(src) >= 2 {
		length, low := int(src[0]>>5), int(src[0]&31)
		if src = src[1:]; length == 0 {
			if low >= len(src) || done+low >= len(dst) {
				return false
			}
			done, src = done+copy(dst[done:], src[:low+1]), src[low+1:]
			continue
		}
		if length == 7 {
			length, src = length+int(src[0]), src[1:]
		}
		if len(src) == 0 {
			return false
		}
		distance, end := low<<8+int(src[0])+1, done+length+2
		if distance > done || end > len(dst) {
			return false
		}
		for src = src[1:]; done < end; done++ {
			dst[done] = dst[done-distance]
		}
	}
	return len(src) == 0 && done == len(dst)
}
