package io.headrace.plugins.stages;

import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Masks the copies of its columns that a change record carries: its old row and its key attributes. For one thread. */
final class MaskedCopies {
    private final List<FieldPath> paths;
    private final Masker masker;
    private final Map<FieldPath, Consumer<Fields>> edits = new HashMap<>();
    private final Fields copy = new Fields();
    private final Value value = new Value();

    MaskedCopies(List<FieldPath> paths, Masker masker) {
        this.paths = paths;
        this.masker = masker;
    }

    void mask(FlowRecord change) {
        if (change.attributes().before(copy) && maskCopy(change)) {
            change.attributes().put(ChangeHeader.BEFORE, copy.json().toString());
        }
        change.allAttributes().forEach((name, text) -> {
            for (String prefix : List.of(TableAttributes.KEY_BEFORE, TableAttributes.KEY_AFTER)) {
                if (name.startsWith(prefix)) {
                    maskKey(change, name, FieldPath.ROOT.child(name.substring(prefix.length())), text);
                }
            }
        });
    }

    /** Treats the attribute as a row with one column, so that it matches the same paths as that column. */
    private void maskKey(FlowRecord change, String attribute, FieldPath column, String text) {
        copy.load().append("{}");
        copy.set(column, value.set(text));
        maskCopy(change);
        copy.get(column, value);
        String masked = value.string();
        if (!masked.equals(text)) {
            // Unsetting comes first, since the clear value may be in the map that the record shares with others.
            change.attributes().set(new AttributeName(attribute), value.setNull());
            change.attributes().put(attribute, masked);
        }
    }

    private boolean maskCopy(FlowRecord change) {
        for (FieldPath path : paths) {
            for (FieldPath former : change.formerPaths(path)) {
                edits.computeIfAbsent(former, masker::at).accept(copy);
            }
        }
        return copy.isEdited();
    }
}
