package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;

/** Moves one field, as a {@code rename} stage's {@code overwrite} and {@code merge} say. */
final class Mover {
    private final Rename.Config config;

    Mover(Rename.Config config) {
        this.config = config;
    }

    void move(Fields fields, FieldPath from, FieldPath to) {
        Document document = fields.document();
        if (!document.find(from)) {
            config.onMissing().nothingMatches(from);
        } else if (config.merge() || from.depth() == 0 || to.depth() == 0) {
            FieldTree tree = new FieldTree(fields);
            FieldNode field = requireNonNull(tree.find(from));
            FieldNode moved = field.copy();
            (to.depth() == 0 && !config.merge() && isAlone(field) ? tree.root() : field).remove();
            place(tree, moved, from, to);
            tree.store();
        } else if (!config.overwrite() && !from.holds(to.toString()) && document.find(to)) {
            throw exists(from, to);
        } else {
            fields.move(from, to);
        }
    }

    /** Puts a field that has been taken from {@code from} at its new path. */
    void place(FieldTree tree, FieldNode moved, FieldPath from, FieldPath to) {
        FieldNode target = to.depth() == 0 && tree.root().isNull() ? null : tree.find(to);
        if (config.merge()) {
            merge(moved, target == null ? emptyLike(moved, tree.make(to)) : target, from, to);
        } else if (target != null && !config.overwrite()) {
            throw exists(from, to);
        } else {
            tree.make(to).become(moved);
        }
    }

    private void merge(FieldNode moved, FieldNode target, FieldPath from, FieldPath to) {
        if (moved.isList() && target.isList()) {
            moved.children().forEach(element -> target.add(element.copy()));
        } else if (moved.isMap() && target.isMap()) {
            moved.entries().forEach((key, member) -> {
                if (!config.overwrite() && target.member(key) != null) {
                    throw new RecordFault(
                            "FIELD_EXISTS",
                            "Cannot merge " + from + " into " + to + ", because both have " + Names.quote(key)
                                    + ". Remove one first, or set overwrite: true.");
                }
                target.put(key, member.copy());
            });
        } else {
            throw new RecordFault(
                    "CANNOT_MERGE",
                    "Cannot merge " + from + " into " + to
                            + ", because they are not two maps or two lists. Move it in a stage without merge.");
        }
    }

    /** Gives a new field the attributes of the one that is merged into it, and no members yet. */
    private static FieldNode emptyLike(FieldNode moved, FieldNode target) {
        target.become(moved);
        return moved.isList() ? target.setEmptyList() : target.setEmptyMap();
    }

    /** Whether the record holds nothing but this field, which can then replace it without loss. */
    private static boolean isAlone(FieldNode field) {
        FieldNode parent = field.parent();
        return parent == null || (parent.children().size() == 1 && isAlone(parent));
    }

    private static RecordFault exists(FieldPath from, FieldPath to) {
        return new RecordFault(
                "FIELD_EXISTS",
                "Cannot rename " + from + ", because "
                        + (to.depth() == 0 ? "the record has other fields. Remove them" : to + " exists. Remove it")
                        + " first, or set overwrite: true.");
    }
}
