package io.headrace.plugins.stages;

import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.PatternEditor;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the built-in stages share. */
public abstract class BuiltIn<C> extends Described<C> implements StageType<C> {
    protected BuiltIn(String name, Class<C> configType, String doc) {
        super(name, configType, doc);
    }

    @Override
    public final boolean onlyComputes(C config) {
        return true;
    }

    /** An edit of one field that exists. */
    @FunctionalInterface
    interface FieldEdit {
        /** Edits the field at {@code path}. Messages name the field by {@code place}, which is its path in the record. */
        void apply(Fields fields, FieldPath path, Supplier<String> place);
    }

    /** Applies an edit to each field that a path or pattern matches. */
    static Consumer<Fields> editing(FieldPath path, FieldEdit edit) {
        if (path.isPattern()) {
            PatternEditor editor = new PatternEditor(path);
            Supplier<String> place = editor::place;
            Consumer<Fields> onMatch = match -> edit.apply(match, FieldPath.ROOT, place);
            return fields -> editor.edit(fields, onMatch);
        }
        Supplier<String> place = path::toString;
        return fields -> {
            if (fields.document().find(path)) {
                edit.apply(fields, path, place);
            }
        };
    }

    /** A stage that takes each record's fields through these steps, in order. */
    static Stage inTurn(List<Consumer<Fields>> steps) {
        return (record, out) -> {
            for (int i = 0; i < steps.size(); i++) {
                steps.get(i).accept(record.fields());
            }
            out.emit(record);
        };
    }

    /** Checks a stage's {@code fields}. */
    static void requireFields(Collection<FieldPath> paths) {
        if (paths.isEmpty()) {
            throw new IllegalArgumentException("'fields' is required. Name at least one.");
        }
    }

    static void requireBelowRoot(Collection<FieldPath> paths) {
        requireFields(paths);
        if (paths.contains(FieldPath.ROOT)) {
            throw new IllegalArgumentException("/ is the whole record. Name a field in it.");
        }
    }
}
