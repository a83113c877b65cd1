#include <cmath>
#include <glib.h> // It has templates, so it must come before any extern "C".

#include "base/simdjson_adapter.h"

extern "C" {
#include "base/memory.h"
}

#include <algorithm>
#include <simdjson.h>
#include <string_view>
#include <vector>

namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

enum { FEW_KEYS = 16, KEPT_CAPACITY = 1 << 20 };

bool has_repeated_key(const char **keys, size_t count) {
    if (count > FEW_KEYS) {
        std::vector<std::string_view> sorted(keys, keys + count);
        std::sort(sorted.begin(), sorted.end());
        return std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end();
    }
    for (size_t i = 1; i < count; i++)
        for (size_t k = 0; k < i; k++)
            if (keys[i][0] == keys[k][0] && strcmp(keys[i], keys[k]) == 0)
                return true;
    return false;
}

void set_text(arena *memory, value_kind kind, std::string_view text, value *to) {
    to->kind = kind;
    to->size = static_cast<guint32>(text.size());
    to->text = arena_copy(memory, text.data(), text.size());
}

// simdjson's own count stops at 2^24 - 1.
template <typename container> size_t count_members(container all) {
    if (all.size() < 0xffffff)
        return all.size();
    size_t count = 0;
    for (auto at = all.begin(); at != all.end(); ++at)
        count++;
    return count;
}

bool convert(arena *memory, element from, int levels, value *to);

bool convert_list(arena *memory, simdjson::dom::array list, int levels, value *to) {
    value *member = arena_new(memory, value, count_members(list));
    to->kind = VALUE_LIST;
    to->members = member;
    for (element each : list)
        if (!convert(memory, each, levels, &member[to->size++]))
            return false;
    return true;
}

bool convert_map(arena *memory, simdjson::dom::object map, int levels, value *to) {
    size_t count = count_members(map);
    value *member = arena_new(memory, value, count);
    const char **keys = arena_new(memory, const char *, count);
    to->kind = VALUE_MAP;
    to->members = member;
    to->keys = keys;
    for (simdjson::dom::key_value_pair each : map) {
        keys[to->size] = arena_copy(memory, each.key.data(), each.key.size());
        if (!convert(memory, each.value, levels, &member[to->size++]))
            return false;
    }
    return !has_repeated_key(keys, count);
}

bool set_not_finite(std::string_view text, value *to) {
    static constexpr std::string_view mark(NOT_FINITE_MARK, sizeof NOT_FINITE_MARK - 1);
    std::string_view word = text.substr(0, mark.size()) == mark ? text.substr(mark.size()) : "";
    if (word == "NaN")
        to->real = NAN;
    else if (word == "Infinity" || word == "-Infinity")
        to->real = word[0] == '-' ? -INFINITY : INFINITY;
    return !std::isfinite(to->real);
}

bool convert(arena *memory, element from, int levels, value *to) {
    static constexpr std::string_view mark(BIG_INTEGER_MARK, sizeof BIG_INTEGER_MARK - 1);
    *to = value{};
    switch (from.type()) {
    case element_type::STRING: {
        std::string_view text = from.get_string().value_unsafe();
        if (text.size() > mark.size() && !text[0] && text.substr(0, mark.size()) == mark &&
            text.find_first_not_of("-0123456789", mark.size()) == std::string_view::npos)
            set_text(memory, VALUE_BIG_INTEGER, text.substr(mark.size()), to);
        else if (text.empty() || text[0] || !set_not_finite(text, to))
            set_text(memory, VALUE_TEXT, text, to);
        return true;
    }
    case element_type::INT64:
        to->kind = VALUE_INTEGER;
        to->integer = from.get_int64().value_unsafe();
        return true;
    case element_type::UINT64:
        set_text(memory, VALUE_BIG_INTEGER, std::to_string(from.get_uint64().value_unsafe()), to);
        return true;
    case element_type::DOUBLE:
        to->kind = VALUE_REAL;
        to->real = from.get_double().value_unsafe();
        return true;
    case element_type::BOOL:
        to->kind = VALUE_FLAG;
        to->flag = from.get_bool().value_unsafe();
        return true;
    case element_type::ARRAY:
        return levels > 0 && convert_list(memory, from.get_array().value_unsafe(), levels - 1, to);
    case element_type::OBJECT:
        return levels > 0 && convert_map(memory, from.get_object().value_unsafe(), levels - 1, to);
    default:
        return from.is_null();
    }
}

} // namespace

const value *simdjson_parse(arena *memory, const char *data, size_t size, int levels) {
    thread_local simdjson::dom::parser kept;
    simdjson::dom::parser for_one_use; // so that a large document's buffers do not stay
    element root;
    simdjson::error_code code =
        (size > KEPT_CAPACITY ? for_one_use : kept).parse(data, size).get(root);
    if (code == simdjson::MEMALLOC)
        out_of_memory();
    value *parsed = arena_new(memory, value, 1);
    return code == simdjson::SUCCESS && convert(memory, root, levels, parsed) ? parsed : nullptr;
}

bool simdjson_peek(tm_text text, const char *const *keys, size_t count, arena *memory,
                   const value **members) {
    thread_local simdjson::ondemand::parser parser;
    thread_local std::vector<char> padded;
    if (text.size > KEPT_CAPACITY)
        return false;
    padded.resize(std::max(padded.size(), text.size + simdjson::SIMDJSON_PADDING));
    memcpy(padded.data(), text.data, text.size);
    simdjson::ondemand::document document;
    simdjson::ondemand::object record;
    if (parser.iterate(padded.data(), text.size, padded.size()).get(document) ||
        document.get_object().get(record))
        return false;
    for (size_t i = 0; i < count; i++) {
        simdjson::ondemand::value member;
        simdjson::ondemand::json_type type;
        if (record.find_field_unordered(keys[i]).get(member) || member.type().get(type))
            return false;
        value *made = arena_new0(memory, value, 1);
        std::string_view characters;
        int64_t integer = 0; /* on macOS, not the same type as gint64 */
        if (type == simdjson::ondemand::json_type::string && !member.get_string().get(characters)) {
            set_text(memory, VALUE_TEXT, characters, made);
        } else if (type == simdjson::ondemand::json_type::number &&
                   !member.get_int64().get(integer)) {
            made->kind = VALUE_INTEGER;
            made->integer = integer;
        } else {
            return false;
        }
        members[i] = made;
    }
    return true;
}
