package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Parameters;
import io.headrace.importer.draft.Step;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Field paths, and the condition that StreamSets writes at the end of a path, as in {@code /*[${f:type() == 'LONG'}]}. */
record FieldChoice(List<String> fields, @Nullable String where) {
    private static final Pattern CONDITIONAL = Pattern.compile("(?s)([^$]*)\\[(\\$\\{.*})]");

    /** Groups neighbouring paths that have the same condition. */
    static List<FieldChoice> group(List<String> paths, Draft draft) {
        List<FieldChoice> choices = new ArrayList<>();
        for (String path : paths) {
            Matcher parts = CONDITIONAL.matcher(path.strip());
            boolean hasCondition = parts.matches()
                    && Parameters.EXPRESSION.matcher(parts.group(2)).matches();
            String where = hasCondition ? draft.expression(parts.group(2), Subject.FIELD) : null;
            if (choices.isEmpty()
                    || !Objects.equals(choices.get(choices.size() - 1).where(), where)) {
                choices.add(new FieldChoice(new ArrayList<>(), where));
            }
            choices.get(choices.size() - 1).fields().add(draft.path(hasCondition ? parts.group(1) : path));
        }
        return choices;
    }

    Step applyTo(Step step) {
        return step.put("fields", fields).put("where", where);
    }
}
