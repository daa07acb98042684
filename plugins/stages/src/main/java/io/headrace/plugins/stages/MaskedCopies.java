package io.headrace.plugins.stages;

import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import java.util.List;
import java.util.function.Consumer;

/** Masks the copies of its columns that a change record carries: its old row and its key attributes. For one thread. */
final class MaskedCopies {
    private final Fields copy = new Fields();
    private final Value value = new Value();

    /** Whether the record describes a change, and so may have such copies. */
    boolean mayBeIn(FlowRecord record) {
        return record.attributes().get(Operation.ATTRIBUTE, value)
                || record.attributes().isChange();
    }

    /** Hands each copy to {@code edit} as a row, and keeps what that makes of it. */
    void hide(FlowRecord change, Consumer<Fields> edit) {
        if (change.attributes().before(copy)) {
            edit.accept(copy);
            if (copy.isEdited()) {
                change.attributes().put(ChangeHeader.BEFORE, copy.json().toString());
            }
        }
        change.allAttributes().forEach((name, text) -> {
            for (String prefix : List.of(TableAttributes.KEY_BEFORE, TableAttributes.KEY_AFTER)) {
                if (name.startsWith(prefix)) {
                    maskKey(change, name, FieldPath.ROOT.child(name.substring(prefix.length())), text, edit);
                }
            }
        });
    }

    /** Treats the attribute as a row with one column, so that it matches the same paths as that column. */
    private void maskKey(FlowRecord change, String attribute, FieldPath column, String text, Consumer<Fields> edit) {
        copy.load().append("{}");
        copy.set(column, value.set(text));
        edit.accept(copy);
        copy.get(column, value);
        String masked = value.string();
        if (!masked.equals(text)) {
            // Unsetting comes first, since the clear value may be in the map that the record shares with others.
            change.attributes().set(new AttributeName(attribute), value.setNull());
            change.attributes().put(attribute, masked);
        }
    }
}
