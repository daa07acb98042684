package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The stages that hide values. */
final class ConcealingMappings {
    private static final Map<String, String> ALGORITHMS =
            Map.of("MD5", "md5", "SHA1", "sha1", "SHA2", "sha256", "SHA256", "sha256", "SHA512", "sha512");

    private ConcealingMappings() {}

    static void masker(Options options, Draft draft) {
        for (Options row : options.rows("fieldMaskConfigs")) {
            Step step = draft.addStage("mask").put("fields", row.paths("fields"));
            switch (row.choice("maskType", "VARIABLE_LENGTH")) {
                case "FIXED_LENGTH" -> step.put("keepLength", false);
                case "CUSTOM" -> step.put("template", row.text("mask"));
                case "REGEX" -> {
                    List<Integer> groups = Pattern.compile("\\d{1,9}")
                            .matcher(row.choice("groupsToShow", ""))
                            .results()
                            .map(number -> Integer.valueOf(number.group()))
                            .toList();
                    step.put("regex", groups.isEmpty() ? null : row.text("regex"))
                            .put("showGroups", groups);
                    draft.note(
                            "A value that the regular expression does not match is hidden whole. StreamSets leaves it readable.");
                }
                default -> {}
            }
            row.skip("mask|regex|groupsToShow");
        }
    }

    static void hasher(Options options, Draft draft) {
        Options whole = options.group("recordHasherConfig");
        String separator = separator(options);
        String onMissing = LayoutMappings.onMissing(options, "onStagePreConditionFailure");
        for (String table : List.of("inPlaceFieldHasherConfigs|fieldHasherConfigs", "targetFieldHasherConfigs")) {
            for (Options row : options.rows(table)) {
                List<String> fields = row.paths("sourceFieldsToHash|fieldsToHash");
                if (fields.isEmpty()) {
                    row.skip(".*");
                } else {
                    hash(row, draft.addStage("hash").put("fields", fields), separator)
                            .put("onMissing", onMissing);
                }
            }
        }
        if (whole.flag("hashEntireRecord", false)) {
            hash(whole, draft.addStage("hash"), separator(whole));
        } else {
            whole.skip(".*");
        }
    }

    private static Step hash(Options options, Step step, @Nullable String separator) {
        return step.put("algorithm", options.choice("hashType", "MD5", ALGORITHMS))
                .put("into", options.path("targetField"))
                .put("attribute", options.text("headerAttribute"))
                .put("separator", separator);
    }

    private static @Nullable String separator(Options options) {
        String character = options.choice("separatorCharacter", "\0");
        return options.flag("useSeparator", false) ? character : null;
    }
}
