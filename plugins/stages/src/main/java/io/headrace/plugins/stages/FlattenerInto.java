package io.headrace.plugins.stages;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A {@code flatten} stage that puts the flattened fields in another map. */
final class FlattenerInto implements Stage {
    private final Flatten.Config config;
    private final FieldPath into;

    FlattenerInto(Flatten.Config config, FieldPath into) {
        this.config = config;
        this.into = into;
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        FieldTree tree = new FieldTree(record.fields());
        List<Map<String, FieldNode>> flattened = new ArrayList<>();
        for (FieldNode field : tree.matching(config.field())) {
            if (isFlattened(field)) {
                Map<String, FieldNode> leaves = new LinkedHashMap<>();
                addLeaves(tree, field, "", leaves);
                flattened.add(leaves);
                if (!config.keepOriginal()) {
                    field.remove();
                }
            }
        }
        flattened.forEach(leaves -> putAll(tree.make(into), leaves));
        tree.store();
        out.emit(record);
    }

    private boolean isFlattened(FieldNode field) {
        return field.isMap() || (field.isList() && config.lists());
    }

    private void addLeaves(FieldTree tree, FieldNode parent, String prefix, Map<String, FieldNode> leaves) {
        for (FieldNode field : parent.children()) {
            String name = prefix + (parent.isMap() ? field.name() : Integer.toString(field.index()));
            tree.countBytes(name.length());
            if (isFlattened(field) && !field.children().isEmpty()) {
                addLeaves(tree, field, name + config.separator(), leaves);
            } else if (leaves.put(name, field.copy()) != null) {
                throw Flatten.sameName(name);
            }
        }
    }

    private void putAll(FieldNode target, Map<String, FieldNode> leaves) {
        if (!(target.isNull() ? target.setEmptyMap() : target).isMap()) {
            throw new RecordFault("NOT_A_MAP", into + " is not a map. Remove it first, or choose another into.");
        }
        leaves.forEach((name, leaf) -> {
            if (!config.overwrite() && target.member(name) != null) {
                throw new RecordFault(
                        "FIELD_EXISTS",
                        into + " already has a field " + Names.quote(name)
                                + ". Remove it first, or set overwrite: true.");
            }
            target.put(name, leaf);
        });
    }
}
