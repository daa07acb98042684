package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The {@code name} of a {@code map} stage. For one thread. */
final class NameMapper implements MapStage.Mapper {
    private record NewName(FieldNode field, String name) {}

    private final Evaluator name;
    private final boolean keepOriginal;

    NameMapper(Expression name, boolean keepOriginal) {
        this.name = name.compile(Subject.FIELD);
        this.keepOriginal = keepOriginal;
    }

    @Override
    public void map(FlowRecord record, FieldTree tree, List<FieldNode> chosen) {
        List<NewName> changes = new ArrayList<>();
        for (FieldNode field : chosen) {
            String newName = name.evaluate(record, field).string();
            if (!newName.equals(field.name())) {
                tree.countBytes(newName.length());
                changes.add(new NewName(field, newName));
            }
        }
        // The deepest go first, so that a map is copied with its members' new names.
        changes.sort(Comparator.comparingInt(change -> -change.field().path().depth()));
        if (!keepOriginal) {
            changes.forEach(change -> change.field().remove());
        }
        changes.forEach(change -> add(record, change.field(), change.name()));
    }

    private static void add(FlowRecord record, FieldNode field, String newName) {
        FieldNode parent = requireNonNull(field.parent());
        if (parent.member(newName) != null) {
            throw new RecordFault(
                    "FIELD_EXISTS",
                    "Cannot name " + field.path() + " " + Names.quote(newName)
                            + ", because another field has or gets that name. Change name or where, or remove one first.");
        }
        parent.put(newName, field.copy());
        if (record.attributes().isChange()) {
            record.noteRenaming(field.path(), parent.path().child(newName));
        }
    }
}
