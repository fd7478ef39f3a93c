// Generated from the ops' declarations by `./dev generate`. Do not edit.
// clang-format off
#pragma once

#include "coppice/scope.h"

namespace coppice::ops {

/// Formats each element as printf would in the C locale, with `fill` as its flag.
struct AsString : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Precision(int64_t value) const { Attrs copy = *this; copy.precision_ = value; return copy; }
    [[nodiscard]] Attrs Scientific(bool value) const { Attrs copy = *this; copy.scientific_ = value; return copy; }
    [[nodiscard]] Attrs Shortest(bool value) const { Attrs copy = *this; copy.shortest_ = value; return copy; }
    [[nodiscard]] Attrs Width(int64_t value) const { Attrs copy = *this; copy.width_ = value; return copy; }
    [[nodiscard]] Attrs Fill(const std::string& value) const { Attrs copy = *this; copy.fill_ = value; return copy; }
    int64_t precision_ = -1;
    bool scientific_ = false;
    bool shortest_ = false;
    int64_t width_ = -1;
    std::string fill_ = "";
  };
  AsString(const Scope& scope, const Input& input) : AsString(scope, input, Attrs()) {}
  AsString(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "AsString", {InputList{input}}, {{"precision", attrs.precision_}, {"scientific", attrs.scientific_}, {"shortest", attrs.shortest_}, {"width", attrs.width_}, {"fill", attrs.fill_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins strings along the given axes, with a separator between them.
struct ReduceJoin : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs KeepDims(bool value) const { Attrs copy = *this; copy.keep_dims_ = value; return copy; }
    [[nodiscard]] Attrs Separator(const std::string& value) const { Attrs copy = *this; copy.separator_ = value; return copy; }
    bool keep_dims_ = false;
    std::string separator_ = "";
  };
  ReduceJoin(const Scope& scope, const Input& inputs, const Input& reduction_indices) : ReduceJoin(scope, inputs, reduction_indices, Attrs()) {}
  ReduceJoin(const Scope& scope, const Input& inputs, const Input& reduction_indices, const Attrs& attrs)
      : NodeBuilder(scope, "ReduceJoin", {InputList{inputs}, InputList{reduction_indices}}, {{"keep_dims", attrs.keep_dims_}, {"separator", attrs.separator_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Whether the whole of each string matches a pattern in RE2's syntax.
struct RegexFullMatch : NodeBuilder {
  RegexFullMatch(const Scope& scope, const Input& input, const Input& pattern)
      : NodeBuilder(scope, "RegexFullMatch", {InputList{input}, InputList{pattern}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Replaces every match of a pattern, or the first; `\1` to `\9` stand for groups.
struct RegexReplace : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReplaceGlobal(bool value) const { Attrs copy = *this; copy.replace_global_ = value; return copy; }
    bool replace_global_ = true;
  };
  RegexReplace(const Scope& scope, const Input& input, const Input& pattern, const Input& rewrite) : RegexReplace(scope, input, pattern, rewrite, Attrs()) {}
  RegexReplace(const Scope& scope, const Input& input, const Input& pattern, const Input& rewrite, const Attrs& attrs)
      : NodeBuilder(scope, "RegexReplace", {InputList{input}, InputList{pattern}, InputList{rewrite}}, {{"replace_global", attrs.replace_global_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The longest matches of each pattern in turn, or with `split` what lies between them, along a new last axis; `marks` may open and close each string's tokens.
struct RegexTokenize : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Split(bool value) const { Attrs copy = *this; copy.split_ = value; return copy; }
    [[nodiscard]] Attrs MinLength(int64_t value) const { Attrs copy = *this; copy.min_length_ = value; return copy; }
    [[nodiscard]] Attrs Padding(const std::string& value) const { Attrs copy = *this; copy.padding_ = value; return copy; }
    [[nodiscard]] Attrs Marks(const std::vector<std::string>& value) const { Attrs copy = *this; copy.marks_ = value; return copy; }
    bool split_ = false;
    int64_t min_length_ = 1;
    std::string padding_ = "";
    std::vector<std::string> marks_ = {};
  };
  RegexTokenize(const Scope& scope, const Input& input, const std::vector<std::string>& patterns) : RegexTokenize(scope, input, patterns, Attrs()) {}
  RegexTokenize(const Scope& scope, const Input& input, const std::vector<std::string>& patterns, const Attrs& attrs)
      : NodeBuilder(scope, "RegexTokenize", {InputList{input}}, {{"patterns", patterns}, {"split", attrs.split_}, {"min_length", attrs.min_length_}, {"padding", attrs.padding_}, {"marks", attrs.marks_}}), tokens(NextOutput()) {}
  operator Output() const { return tokens; }
  Output tokens;
};

/// RegexFullMatch, with the pattern as an attribute.
struct StaticRegexFullMatch : NodeBuilder {
  StaticRegexFullMatch(const Scope& scope, const Input& input, const std::string& pattern)
      : NodeBuilder(scope, "StaticRegexFullMatch", {InputList{input}}, {{"pattern", pattern}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// RegexReplace, with the pattern and the rewrite as attributes.
struct StaticRegexReplace : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs ReplaceGlobal(bool value) const { Attrs copy = *this; copy.replace_global_ = value; return copy; }
    bool replace_global_ = true;
  };
  StaticRegexReplace(const Scope& scope, const Input& input, const std::string& pattern, const std::string& rewrite) : StaticRegexReplace(scope, input, pattern, rewrite, Attrs()) {}
  StaticRegexReplace(const Scope& scope, const Input& input, const std::string& pattern, const std::string& rewrite, const Attrs& attrs)
      : NodeBuilder(scope, "StaticRegexReplace", {InputList{input}}, {{"pattern", pattern}, {"rewrite", rewrite}, {"replace_global", attrs.replace_global_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins the strings at each position of several tensors, which may be scalars.
struct StringJoin : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Separator(const std::string& value) const { Attrs copy = *this; copy.separator_ = value; return copy; }
    std::string separator_ = "";
  };
  StringJoin(const Scope& scope, const InputList& inputs) : StringJoin(scope, inputs, Attrs()) {}
  StringJoin(const Scope& scope, const InputList& inputs, const Attrs& attrs)
      : NodeBuilder(scope, "StringJoin", {inputs}, {{"N", std::ssize(inputs)}, {"separator", attrs.separator_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The length of each string, in bytes or characters.
struct StringLength : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Unit(const std::string& value) const { Attrs copy = *this; copy.unit_ = value; return copy; }
    std::string unit_ = "BYTE";
  };
  StringLength(const Scope& scope, const Input& input) : StringLength(scope, input, Attrs()) {}
  StringLength(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "StringLength", {InputList{input}}, {{"unit", attrs.unit_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Puts ASCII letters in lower case, or all letters if the encoding is UTF-8.
struct StringLower : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Encoding(const std::string& value) const { Attrs copy = *this; copy.encoding_ = value; return copy; }
    [[nodiscard]] Attrs LetterForLetter(bool value) const { Attrs copy = *this; copy.letter_for_letter_ = value; return copy; }
    std::string encoding_ = "";
    bool letter_for_letter_ = false;
  };
  StringLower(const Scope& scope, const Input& input) : StringLower(scope, input, Attrs()) {}
  StringLower(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "StringLower", {InputList{input}}, {{"encoding", attrs.encoding_}, {"letter_for_letter", attrs.letter_for_letter_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins each run of the given widths in each row of a ragged list of words.
struct StringNGrams : NodeBuilder {
  StringNGrams(const Scope& scope, const Input& data, const Input& data_splits, const std::string& separator, const std::vector<int64_t>& ngram_widths, const std::string& left_pad, const std::string& right_pad, int64_t pad_width, bool preserve_short_sequences)
      : NodeBuilder(scope, "StringNGrams", {InputList{data}, InputList{data_splits}}, {{"separator", separator}, {"ngram_widths", ngram_widths}, {"left_pad", left_pad}, {"right_pad", right_pad}, {"pad_width", pad_width}, {"preserve_short_sequences", preserve_short_sequences}}), ngrams(NextOutput()), ngrams_splits(NextOutput()) {}
  Output ngrams;
  Output ngrams_splits;
};

/// Splits strings at any of the delimiter's bytes, or into bytes if it is empty.
struct StringSplit : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs SkipEmpty(bool value) const { Attrs copy = *this; copy.skip_empty_ = value; return copy; }
    bool skip_empty_ = true;
  };
  StringSplit(const Scope& scope, const Input& input, const Input& delimiter) : StringSplit(scope, input, delimiter, Attrs()) {}
  StringSplit(const Scope& scope, const Input& input, const Input& delimiter, const Attrs& attrs)
      : NodeBuilder(scope, "StringSplit", {InputList{input}, InputList{delimiter}}, {{"skip_empty", attrs.skip_empty_}}), indices(NextOutput()), values(NextOutput()), shape(NextOutput()) {}
  Output indices;
  Output values;
  Output shape;
};

/// Splits strings at a separator, or at runs of white space if it is empty.
struct StringSplitV2 : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Maxsplit(int64_t value) const { Attrs copy = *this; copy.maxsplit_ = value; return copy; }
    int64_t maxsplit_ = -1;
  };
  StringSplitV2(const Scope& scope, const Input& input, const Input& sep) : StringSplitV2(scope, input, sep, Attrs()) {}
  StringSplitV2(const Scope& scope, const Input& input, const Input& sep, const Attrs& attrs)
      : NodeBuilder(scope, "StringSplitV2", {InputList{input}, InputList{sep}}, {{"maxsplit", attrs.maxsplit_}}), indices(NextOutput()), values(NextOutput()), shape(NextOutput()) {}
  Output indices;
  Output values;
  Output shape;
};

/// Removes ASCII white space from both ends of each string.
struct StringStrip : NodeBuilder {
  StringStrip(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "StringStrip", {InputList{input}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The low 32 bits of each string's CityHash64, in its version of 2011.
struct StringToCityHash : NodeBuilder {
  StringToCityHash(const Scope& scope, const Input& input)
      : NodeBuilder(scope, "StringToCityHash", {InputList{input}}, {}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Each string's MurmurHash64A, modulo `num_buckets`.
struct StringToHashBucket : NodeBuilder {
  StringToHashBucket(const Scope& scope, const Input& string_tensor, int64_t num_buckets)
      : NodeBuilder(scope, "StringToHashBucket", {InputList{string_tensor}}, {{"num_buckets", num_buckets}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Each string's FarmHash fingerprint, modulo `num_buckets`.
struct StringToHashBucketFast : NodeBuilder {
  StringToHashBucketFast(const Scope& scope, const Input& input, int64_t num_buckets)
      : NodeBuilder(scope, "StringToHashBucketFast", {InputList{input}}, {{"num_buckets", num_buckets}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Each string's SipHash under a key of two integers, modulo `num_buckets`.
struct StringToHashBucketStrong : NodeBuilder {
  StringToHashBucketStrong(const Scope& scope, const Input& input, int64_t num_buckets, const std::vector<int64_t>& key)
      : NodeBuilder(scope, "StringToHashBucketStrong", {InputList{input}}, {{"num_buckets", num_buckets}, {"key", key}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Reads each string as a number, and fails if it is not one.
struct StringToNumber : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs OutType(DType value) const { Attrs copy = *this; copy.out_type_ = value; return copy; }
    DType out_type_ = DType::kFloat32;
  };
  StringToNumber(const Scope& scope, const Input& string_tensor) : StringToNumber(scope, string_tensor, Attrs()) {}
  StringToNumber(const Scope& scope, const Input& string_tensor, const Attrs& attrs)
      : NodeBuilder(scope, "StringToNumber", {InputList{string_tensor}}, {{"out_type", attrs.out_type_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Puts ASCII letters in upper case, or all letters if the encoding is UTF-8.
struct StringUpper : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Encoding(const std::string& value) const { Attrs copy = *this; copy.encoding_ = value; return copy; }
    [[nodiscard]] Attrs LetterForLetter(bool value) const { Attrs copy = *this; copy.letter_for_letter_ = value; return copy; }
    std::string encoding_ = "";
    bool letter_for_letter_ = false;
  };
  StringUpper(const Scope& scope, const Input& input) : StringUpper(scope, input, Attrs()) {}
  StringUpper(const Scope& scope, const Input& input, const Attrs& attrs)
      : NodeBuilder(scope, "StringUpper", {InputList{input}}, {{"encoding", attrs.encoding_}, {"letter_for_letter", attrs.letter_for_letter_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Up to `len` bytes or characters from `pos`, which if negative counts from the end.
struct Substr : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Unit(const std::string& value) const { Attrs copy = *this; copy.unit_ = value; return copy; }
    std::string unit_ = "BYTE";
  };
  Substr(const Scope& scope, const Input& input, const Input& pos, const Input& len) : Substr(scope, input, pos, len, Attrs()) {}
  Substr(const Scope& scope, const Input& input, const Input& pos, const Input& len, const Attrs& attrs)
      : NodeBuilder(scope, "Substr", {InputList{input}, InputList{pos}, InputList{len}}, {{"unit", attrs.unit_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// The code points of UTF-8 strings, as a ragged list.
struct UnicodeDecode : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Errors(const std::string& value) const { Attrs copy = *this; copy.errors_ = value; return copy; }
    [[nodiscard]] Attrs ReplacementChar(int64_t value) const { Attrs copy = *this; copy.replacement_char_ = value; return copy; }
    [[nodiscard]] Attrs ReplaceControlCharacters(bool value) const { Attrs copy = *this; copy.replace_control_characters_ = value; return copy; }
    [[nodiscard]] Attrs Tsplits(DType value) const { Attrs copy = *this; copy.tsplits_ = value; return copy; }
    std::string errors_ = "replace";
    int64_t replacement_char_ = 65533;
    bool replace_control_characters_ = false;
    DType tsplits_ = DType::kInt64;
  };
  UnicodeDecode(const Scope& scope, const Input& input, const std::string& input_encoding) : UnicodeDecode(scope, input, input_encoding, Attrs()) {}
  UnicodeDecode(const Scope& scope, const Input& input, const std::string& input_encoding, const Attrs& attrs)
      : NodeBuilder(scope, "UnicodeDecode", {InputList{input}}, {{"input_encoding", input_encoding}, {"errors", attrs.errors_}, {"replacement_char", attrs.replacement_char_}, {"replace_control_characters", attrs.replace_control_characters_}, {"Tsplits", attrs.tsplits_}}), row_splits(NextOutput()), char_values(NextOutput()) {}
  Output row_splits;
  Output char_values;
};

/// A UTF-8 string for each row of a ragged list of code points.
struct UnicodeEncode : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Errors(const std::string& value) const { Attrs copy = *this; copy.errors_ = value; return copy; }
    [[nodiscard]] Attrs ReplacementChar(int64_t value) const { Attrs copy = *this; copy.replacement_char_ = value; return copy; }
    std::string errors_ = "replace";
    int64_t replacement_char_ = 65533;
  };
  UnicodeEncode(const Scope& scope, const Input& input_values, const Input& input_splits, const std::string& output_encoding) : UnicodeEncode(scope, input_values, input_splits, output_encoding, Attrs()) {}
  UnicodeEncode(const Scope& scope, const Input& input_values, const Input& input_splits, const std::string& output_encoding, const Attrs& attrs)
      : NodeBuilder(scope, "UnicodeEncode", {InputList{input_values}, InputList{input_splits}}, {{"output_encoding", output_encoding}, {"errors", attrs.errors_}, {"replacement_char", attrs.replacement_char_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

/// Joins the strings that have the same segment id, in their order.
struct UnsortedSegmentJoin : NodeBuilder {
  struct Attrs {
    [[nodiscard]] Attrs Separator(const std::string& value) const { Attrs copy = *this; copy.separator_ = value; return copy; }
    std::string separator_ = "";
  };
  UnsortedSegmentJoin(const Scope& scope, const Input& inputs, const Input& segment_ids, const Input& num_segments) : UnsortedSegmentJoin(scope, inputs, segment_ids, num_segments, Attrs()) {}
  UnsortedSegmentJoin(const Scope& scope, const Input& inputs, const Input& segment_ids, const Input& num_segments, const Attrs& attrs)
      : NodeBuilder(scope, "UnsortedSegmentJoin", {InputList{inputs}, InputList{segment_ids}, InputList{num_segments}}, {{"separator", attrs.separator_}}), output(NextOutput()) {}
  operator Output() const { return output; }
  Output output;
};

}  // namespace coppice::ops
