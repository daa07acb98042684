package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stages that move, remove and regroup fields. */
final class LayoutMappings {
    private static final Map<String, String> REMOVED_VALUES = Map.of(
            "REMOVE_NULL", "${f:value() == null}",
            "REMOVE_EMPTY", "${f:type() == 'STRING' && f:value() == ''}",
            "REMOVE_NULL_EMPTY", "${f:value() == null || (f:type() == 'STRING' && f:value() == '')}");

    private LayoutMappings() {}

    static void remover(Options options, Draft draft) {
        String operation = options.choice("filterOperation", "REMOVE");
        String constant = options.choice("constant", "");
        if (operation.equals("KEEP")) {
            draft.addStage("keep").put("fields", options.paths("fields"));
        } else if (operation.equals("REMOVE")) {
            FieldChoice.group(options.list("fields"), draft)
                    .forEach(choice -> choice.applyTo(draft.addStage("remove")));
        } else {
            draft.addStage("remove")
                    .put("fields", options.paths("fields"))
                    .put(
                            "where",
                            REMOVED_VALUES.getOrDefault(
                                    operation,
                                    "${f:type() == 'STRING' && f:value() == "
                                            + Expressions.quote(draft.evaluated(constant)) + "}"));
        }
    }

    static void renamer(Options options, Draft draft) {
        Map<String, String> paths = new LinkedHashMap<>();
        Map<String, String> patterns = new LinkedHashMap<>();
        for (Options row : options.rows("renameMapping")) {
            String from = row.choice("fromFieldExpression|fromField", "");
            String to = row.choice("toFieldExpression|toField", "");
            if (draft.resolve(from).matches("(?s).*([(*+?|\\\\^]|\\[\\D).*")) {
                patterns.put(draft.constant(withoutWildcards(from)), draft.constant(to));
                if (draft.resolve(to).contains("${")) {
                    draft.undecided("The new name is computed from the old one. Use a map stage with 'name'.");
                }
            } else if (!from.isEmpty()) {
                paths.put(draft.path(from), draft.path(to));
            }
        }
        String existing = options.flag("overwriteExisting", false) ? "REPLACE" : "TO_ERROR";
        draft.addStage("rename")
                .put("fields", paths)
                .put("matching", patterns)
                .put(
                        "overwrite",
                        options.choice("existingToFieldHandling", existing, Map.of("TO_ERROR", false, "REPLACE", true)))
                .put("onMissing", onMissing(options, "nonExistingFromFieldHandling|onStagePreConditionFailure"));
        options.skip("multipleFromFieldsMatching");
        if (!patterns.isEmpty() && paths.size() + patterns.size() > 1) {
            draft.note(
                    "The plain paths are renamed first. A field that two of the regular expressions match fails its record.");
        }
    }

    /** Writes the wildcards that StreamSets allows inside a regular expression as regular expressions. */
    private static String withoutWildcards(String pattern) {
        return pattern.replace("[(*)]", "\\[(\\d+)\\]")
                .replace("[*]", "\\[\\d+\\]")
                .replace("/(*)", "/([^/\\[]+)")
                .replace("/*", "/[^/\\[]+");
    }

    static void merger(Options options, Draft draft) {
        Map<String, String> paths = new LinkedHashMap<>();
        options.rows("mergeMapping")
                .forEach(row ->
                        paths.put(draft.path(row.choice("fromField", "")), draft.path(row.choice("toField", ""))));
        draft.addStage("rename")
                .put("fields", paths)
                .put("merge", true)
                .put("overwrite", options.flag("overwriteExisting", false))
                .put("onMissing", onMissing(options, "onStagePreConditionFailure"));
    }

    static void flattener(Options options, Draft draft) {
        String separator = options.choice("nameSeparator", ".");
        boolean isWhole = options.choice("flattenType", "ENTIRE_RECORD").equals("ENTIRE_RECORD");
        boolean isInPlace = options.flag("flattenInPlace", true) || isWhole;
        String into = isInPlace ? null : options.path("flattenTargetField");
        Boolean overwrites = isInPlace
                ? null
                : options.choice("collisionFieldAction", "TO_ERROR", Map.of("TO_ERROR", false, "OVERRIDE", true));
        boolean keepsOriginal = !options.flag("removeFlattenedField", true) && !isInPlace;
        for (String field : isWhole ? List.of("/") : options.paths("fields")) {
            draft.addStage("flatten")
                    .put("field", field)
                    .put("separator", separator)
                    .put("into", into)
                    .put("overwrite", overwrites)
                    .put("keepOriginal", keepsOriginal);
        }
        options.skip("fields|flattenTargetField|collisionFieldAction");
    }

    static void pivoter(Options options, Draft draft) {
        String field = options.path("listPath");
        if (onMissing(options, "onStagePreConditionFailure").equals("pass") && field != null) {
            // StreamSets calls this "continue", and drops a record that lacks the list.
            draft.addStage("filter").put("keep", "${record:exists(" + Expressions.quote(field) + ")}");
        }
        Step step = draft.addStage("split").put("field", field).put("maps", true);
        if (options.flag("copyFields", true)) {
            String into = options.path("newPath");
            boolean isMoved = into != null && !into.equals(field);
            step.put("keepParent", true)
                    .put("into", isMoved ? into : null)
                    .put("keepList", isMoved && !options.flag("replaceListField", false))
                    .put(
                            "nameInto",
                            options.flag("saveOriginalFieldName", false)
                                    ? options.path("originalFieldNamePath")
                                    : null);
        }
        options.skip("newPath|replaceListField|originalFieldNamePath");
        if (step.keys().containsKey("nameInto")) {
            draft.note("For a list, the original field name is the element's index, and not the list's path.");
        }
    }

    static void order(Options options, Draft draft) {
        Step step = draft.addStage("order")
                .put("fields", options.paths("fields"))
                .put("as", options.choice("outputType", "LIST_MAP").equals("LIST") ? "list" : "map");
        String fallback = options.choice("defaultValue", "");
        String type = options.choice("dataType", "STRING");
        if (options.choice("missingFieldAction", "TO_ERROR").equals("USE_DEFAULT")) {
            boolean isLiteral =
                    fallback.matches("-?\\d+(\\.\\d+)?|true|false") && type.matches("INTEGER|LONG|DOUBLE|BOOLEAN");
            step.put(
                    "defaultValue",
                    fallback.isEmpty() ? "${null}" : isLiteral ? "${" + fallback + "}" : draft.constant(fallback));
            if (!fallback.isEmpty() && !isLiteral && !type.equals("STRING")) {
                draft.undecided("The default value is text here, and not a " + type + ". Add a convert stage.");
            }
        }
        List<String> ignored = options.paths("discardFields");
        boolean dropsAll = options.choice("extraFieldAction", "TO_ERROR").equals("DISCARD");
        step.put("onExtra", dropsAll ? "drop" : "error").put("ignore", dropsAll ? null : ignored);
    }

    static void splitter(Options options, Draft draft) {
        String rest = options.path("remainingSplitsPath");
        draft.addStage("separate")
                .put("field", options.path("fieldPath"))
                .put("separator", draft.constant(options.choice("separator", " ")))
                .put("into", options.paths("fieldPathsForSplits"))
                .put("rest", options.choice("tooManySplitsAction", "").equals("TO_LIST") ? rest : null)
                .put("onTooFew", onMissing(options, "onStagePreConditionFailure"))
                .put(
                        "keepOriginal",
                        options.choice("originalFieldAction", "REMOVE").equals("KEEP"));
    }

    static String onMissing(Options options, String names) {
        return options.choice(names, "TO_ERROR").equals("CONTINUE") ? "pass" : "error";
    }
}
