package io.headrace.engine;

import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.PatternEditor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Lists the fields that a pattern matches, for tests that then edit them one by one. */
public final class Matches {
    private Matches() {}

    /** Last first, so that removing one leaves the paths of the rest true. */
    public static List<FieldPath> of(Fields fields, FieldPath pattern) {
        List<FieldPath> found = new ArrayList<>();
        Fields copy = new Fields();
        copy.load().append(fields.json());
        PatternEditor editor = new PatternEditor(pattern);
        editor.edit(copy, match -> found.add(FieldPath.parse(editor.place())));
        Collections.reverse(found);
        return found;
    }
}
