package feed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"docket/internal/vuln"
)

// layOut puts a sound record in place of each of $A, $B and $C.
func layOut(layout string) string {
	return strings.NewReplacer("$A", plain("A"), "$B", plain("B"), "$C", plain("C")).Replace(layout)
}

func TestLayouts(t *testing.T) {
	for _, layout := range []string{
		"$A\n$B\n$C", "\r\n$A\r\n\r\n$B\r\n$C\r\n", "$A$B $C", "\ufeff$A\n\ufeff$B,\n$C,\n",
		"[$A,$B,$C]", "[\n$A,\n$B\n$C,\n]", "[$A]\n[$B,$C]",
		`{"totalResults":3,"Vulnerabilities":[{"cve":$A},$B,$C],"more":{"vulns":[1]}}`,
		`[{"vulnerabilities":[]},{"vulns":[$A]},{"cve_items":[$B,$C]}]`,
	} {
		text := layOut(layout)
		expect(t, readString(t, text), "A B C")
		expect(t, readString(t, gzipped(text)), "A B C")
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(nvdRecord)
		if err != nil {
			t.Fatal(err)
		}
		same(t, readString(t, nvdRecord), readString(t, gzipped(text)))
	}
}

func TestBrokenInput(t *testing.T) {
	for name, tc := range map[string]struct{ text, ids, problem string }{
		"text first":       {"Exported today\n$A\n$B", "A B", "f:1: not a record"},
		"two stray lines":  {"$A\none\ntwo\n$B", "A B", "f:2: not a record: expected a JSON object; reading goes on at line 4"},
		"bad syntax":       {"$A\n{\"id\":\"X\",oops}\n$B", "A B", "f:2 (X): invalid JSON"},
		"closed too early": {"$A\n{\"id\":\"X\",\"description\":\"\"},\"cwes\":[1]}\n$B", "A B", "f:2 (X): invalid JSON"},
		"wrong type":       {`[$A,{"id":"X","description":4},$B]`, "A B", `f:1, record 2 (X): "description" cannot be a number`},
		"null in a list":   {"[$A,null,$B]", "A B", "record 2: not a record"},
		"no id":            {`{"description":"x"}$A`, "A", "has no id"},
		"long id":          {plain(strings.Repeat("X", maxIDLength+1)) + "$A", "A", "longer than 128 bytes"},
		"long EPSS row":    {epssFile + strings.Repeat("x", 64<<10), "", "longer than 64 KiB"},
		"control in id":    {`{"id":"X\u001b","description":"x"}$A`, "A", "cannot be printed"},
		"index stub":       {`{"id":"X","modified":"2031-03-04"}$A`, "A", "has no description"},
		"open string in an indented list": {
			"[\n  {\n    \"id\": \"X,\n    \"a\": [\n      {}\n    ]\n  },\n  $A\n]", "A", "f:2, record 1: invalid JSON: a string is not closed",
		},
		"lost bracket in NVD's layout": {
			"{\n  \"vulnerabilities\" : [ {\n    \"id\" : \"X\", \"a\" : [ {\n    }, {\n    }\n  }, {\n    \"cve\" : $A\n  } ]\n}", "A", "f:2, record 1 (X)",
		},
		"lost bracket on one long line": {`[$A,{"id":"X","a":[},$B]`, "A", "nothing after it could be read"},
		"cut in a record":               {`{"vulnerabilities":[$A,{"id":"X","desc`, "A", "record 2 (X): the file is cut off"},
		"cut after a record":            {"[$A,$B", "A B", "f: the file is cut off"},
		"cut after the list":            {`{"vulnerabilities":[$A]`, "A", "the file is cut off"},
		"empty":                         {" \n", "", "f: the file is empty"},
		"empty list":                    {"[]", "", "holds no records"},
		"EPSS header alone":             {"cve,epss,percentile\n", "", "holds no records"},
		"web page":                      {"<html>\n<p>Busy</p>\n", "", "f: not a feed"},
		"binary":                        {"\x7fELF\x00\x00", "", "expected text"},
		"other JSON":                    {`{"name":"kettle"}`, "", "not a record: expected NVD 2.0"},
		"NVD 1.1":                       {`{"CVE_data_type":"CVE","CVE_Items":[{},{}]}`, "", "NVD 1.1"},
		"NVD 1.1 record":                {`{"cve":{"CVE_data_meta":{"ID":"X"},"description":{},"references":{}}}`, "", "NVD 1.1"},
		"zip as a stream":               {zipped(map[string]string{"a.json": "{}"}), "", "zip archive"},
		"too deep":                      {`{"a":` + strings.Repeat("[", maxDepth) + "\n$A", "A", "nests deeper than 64"},
		"too many parts":                {`{"a":[` + strings.Repeat("{},", maxParts) + "1]}\n$A", "A", "more than 200,000"},
		"too large":                     {`{"id":"X","a":"` + strings.Repeat("x", 16<<20) + "\"}\n$A", "A", "f:1 (X): the record is larger than 16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, readString(t, layOut(tc.text)), tc.ids, tc.problem)
		})
	}
}

func TestEmptyNVDPageIsSound(t *testing.T) {
	expect(t, readString(t, `{"totalResults":0,"vulnerabilities":[]}`), "")
}

func TestALineThatBreaksOffCostsOnlyItself(t *testing.T) {
	line := strings.ReplaceAll(nvdRecord, "\n", "")
	for cut := 1; cut < len(line); cut++ {
		got := readString(t, layOut(line[:cut]+"\n$A\n"+line[:cut]+"\n$B\n"), TextOnly())
		if expect(t, got, "A B", "f:1", "f:3"); t.Failed() {
			t.Fatalf("after %q", line[:cut])
		}
	}
}

func TestProblemsAreCountedPastTheLimit(t *testing.T) {
	got := readString(t, strings.Repeat("{}\n", 1005)+plain("A"))
	got.Problems = got.Problems[999:]
	expect(t, got, "A", "f:1000:", "f: 5 more problems are not listed")
}

// The padding moves the edge of the first window through the records.
func TestAnyTextSurvivesAnyLayout(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `\`, "{", "}", "[", "]", "\n{", "é", "word ", `"references":[`})
	rapid.Check(t, func(rt *rapid.T) {
		var want []vuln.Record
		var objects []string
		style := jsontext.Multiline(rapid.Bool().Draw(rt, "indented"))
		for i, pieces := range rapid.SliceOfN(rapid.SliceOf(piece), 1, 8).Draw(rt, "texts") {
			r := vuln.Record{ID: fmt.Sprint("R-", i), Format: vuln.Plain, Description: "<" + strings.Join(pieces, "") + ">"}
			noisy := r
			noisy.References = pieces
			object, err := json.Marshal(noisy, style)
			if err != nil {
				rt.Fatal(err)
			}
			want, objects = append(want, r), append(objects, string(object))
		}
		text := strings.Join(objects, "\n")
		if rapid.Bool().Draw(rt, "enveloped") {
			text = `{"vulnerabilities":[` + strings.Join(objects, ",") + "]}"
		}
		padding := strings.Repeat(" ", windowSize-rapid.IntRange(0, min(len(text), windowSize)).Draw(rt, "edge"))
		same(t, vuln.Batch{Records: want}, readString(t, padding+text, TextOnly()))
	})
}
