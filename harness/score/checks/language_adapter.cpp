#include "score/checks/language_adapter.h"

#include <cstdio> /* CLD2's header uses FILE */
#include <cstring>

#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>

/* CLD2 has an old code for Hebrew, and two for Chinese. */
static const char *code_of(CLD2::Language language) {
    if (language == CLD2::HEBREW)
        return "he";
    return CLD2::LanguageCode(language == CLD2::CHINESE_T ? CLD2::CHINESE : language);
}

bool language_is_known(const char *code) {
    CLD2::Language found = CLD2::GetLanguageFromName(code);
    return std::strcmp(code, "he") == 0 ||
           (found != CLD2::UNKNOWN_LANGUAGE && std::strcmp(code_of(found), code) == 0);
}

const char *language_detect(const char *text, size_t size) {
    const CLD2::CLDHints none = {nullptr, nullptr, CLD2::UNKNOWN_ENCODING, CLD2::UNKNOWN_LANGUAGE};
    CLD2::Language likeliest[3];
    int percentages[3], letters = 0;
    double scores[3];
    bool is_reliable = false;
    CLD2::ExtDetectLanguageSummary(text, static_cast<int>(size), true, &none,
                                   CLD2::kCLDFlagBestEffort, likeliest, percentages, scores,
                                   nullptr, &letters, &is_reliable);
    bool is_told = likeliest[0] != CLD2::UNKNOWN_LANGUAGE && is_reliable;
    return is_told ? code_of(likeliest[0]) : nullptr;
}
