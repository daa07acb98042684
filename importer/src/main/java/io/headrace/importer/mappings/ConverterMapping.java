package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The Field Type Converter. Each of its rules has its own options, and a convert stage has one set. */
final class ConverterMapping {
    private static final Map<String, String> DATE_FORMATS = Map.of(
            "YYYY_MM_DD", "yyyy-MM-dd",
            "DD_MM_YYYY", "dd-MMM-yyyy",
            "YYYY_MM_DD_HH_MM_SS", "yyyy-MM-dd HH:mm:ss",
            "YYYY_MM_DD_HH_MM_SS_SSS", "yyyy-MM-dd HH:mm:ss.SSS",
            "YYYY_MM_DD_HH_MM_SS_SSS_Z", "yyyy-MM-dd HH:mm:ss.SSS Z",
            "YYYY_MM_DD_T_HH_MM_Z", "yyyy-MM-dd'T'HH:mm'Z'",
            "YYYY_MM_DD_T_HH_MM_SS_SSS_Z", "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'");

    private ConverterMapping() {}

    static void converter(Options options, Draft draft) {
        boolean isByType = options.choice("convertBy", "BY_FIELD").equals("BY_TYPE");
        List<Options> rules = options.rows(isByType ? "wholeTypeConverterConfigs" : "fieldTypeConverterConfigs");
        options.skip("\\w+TypeConverterConfigs");
        Map<String, Object> stageKeys = null;
        Map<String, String> types = new LinkedHashMap<>();
        for (Options rule : rules) {
            String type = rule.choice("targetType", "INTEGER");
            List<String> subjects =
                    isByType ? List.of(Expressions.lower(rule.choice("sourceType", "INTEGER"))) : rule.paths("fields");
            Map<String, Object> keys = keysOf(rule, type, draft);
            if (subjects.isEmpty()) {
                continue;
            }
            if (!keys.equals(stageKeys) || subjects.stream().anyMatch(types::containsKey)) {
                stageKeys = keys;
                types = new LinkedHashMap<>();
                Step step = draft.addStage("convert");
                step.keys().put(isByType ? "types" : "fields", types);
                keys.forEach(step::put);
            }
            for (String subject : subjects) {
                types.put(subject, Expressions.lower(type));
            }
        }
        draft.note(
                "Conversions are strict: a number with other text in it, or a date that does not exist, fails its record. A time without a zone is in UTC.");
    }

    /** The options that are active for this type. */
    private static Map<String, Object> keysOf(Options rule, String type, Draft draft) {
        Map<String, Object> keys = new LinkedHashMap<>();
        int scale = rule.take("scale").asInt(-1);
        if (type.matches("DATE|TIME|DATETIME|STRING")) {
            String format = DATE_FORMATS.get(rule.choice("dateFormat", "YYYY_MM_DD"));
            putIfSet(keys, "dateFormat", format == null ? rule.text("otherDateFormat") : format);
            if (format == null && String.valueOf(keys.get("dateFormat")).matches(".*SSSS.*|[^yY]*")) {
                draft.note(
                        "In a date format, S is a fraction of a second, and a missing year is the nearest year and not 1970.");
            }
        } else if (type.equals("ZONED_DATETIME")) {
            if (rule.choice("zonedDateTimeFormat", "").equals("OTHER")) {
                putIfSet(keys, "dateFormat", rule.text("otherZonedDateTimeFormat"));
                draft.note("A date format has the letters of SimpleDateFormat, also for a zoned time.");
            }
            putIfSet(keys, "timeZone", rule.text("zonedDateTimeTargetTimeZone"));
        } else if (type.matches("BYTE|SHORT|INTEGER|LONG")) {
            keys.put("rounding", "down"); // StreamSets cuts a fraction off.
        } else if (type.equals("DECIMAL") && scale >= 0) {
            keys.put("scale", scale);
            String rounding = rule.choice("decimalScaleRoundingStrategy", "ROUND_UNNECESSARY")
                    .replace("ROUND_", "");
            putIfSet(keys, "rounding", rounding.equals("UNNECESSARY") ? null : Expressions.lower(rounding));
        }
        String locale = rule.choice("dataLocale", "en,US").replaceAll(",+$", "").replace(',', '-');
        if (!locale.equals("en-US") && !type.matches("BOOLEAN|CHAR|BYTE_ARRAY")) {
            keys.put("locale", locale);
        }
        rule.skip("\\w*[dD]ate(Time)?Format|zonedDateTimeTargetTimeZone|decimalScaleRoundingStrategy");
        if (!type.equals("STRING")) {
            rule.skip("treatInputFieldAsDate");
        }
        return keys;
    }

    private static void putIfSet(Map<String, Object> keys, String key, @Nullable String value) {
        if (value != null) {
            keys.put(key, value);
        }
    }
}
