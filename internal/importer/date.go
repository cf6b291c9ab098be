package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var errDate = errors.New("must be a date with the year first, such as 2026-03-02, 2026-03-02 14:00 or 2026-03-02T14:00:00+09:00")

// yearFirst matches 2026-03-02, 2026/3/2, 2026. 3. 2. and 2026년 3월 2일, then a time and a zone if there are any.
var yearFirst = regexp.MustCompile(`^(\d{4}) ?[-./년] ?(\d\d?) ?[-./월] ?(\d\d?)[.일]?(?:[T ]+(\d\d?:\d\d)(:\d\d(?:\.\d+)?)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)

// parseDate reads only dates that cannot be misread: 01/02/2026 is January to some and February to others.
func parseDate(text string, zone *time.Location) (time.Time, error) {
	m := yearFirst.FindStringSubmatch(strings.ToUpper(text))
	if m == nil {
		return time.Time{}, fmt.Errorf("%w, not %.40q", errDate, text)
	}
	layout := "2006-1-2 15:04:05"
	value := fmt.Sprintf("%s-%s-%s %s%s", m[1], m[2], m[3], cmp.Or(m[4], "0:00"), cmp.Or(m[5], ":00"))
	switch offset := strings.ReplaceAll(m[6], ":", ""); offset {
	case "":
	case "Z", "UTC":
		zone = time.UTC
	default:
		layout, value = layout+"-0700", value+(offset + "00")[:5]
	}
	t, err := time.ParseInLocation(layout, value, zone)
	if err != nil {
		return t, fmt.Errorf("is not a real date and time: %q", text)
	}
	return t, nil
}
