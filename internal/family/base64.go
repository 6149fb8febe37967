package family

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// FromBase64 returns the bytes of a sketch written as text. The padding is optional, and so are the
// quote marks that Druid's SQL puts around it.
func FromBase64(text string) ([]byte, error) {
	bare := strings.TrimRight(strings.Trim(strings.TrimSpace(text), `"`), "=")
	data, err := base64.RawStdEncoding.DecodeString(bare)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a sketch in base64: %w", text, err)
	}
	return data, nil
}
