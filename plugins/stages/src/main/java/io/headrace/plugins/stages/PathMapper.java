package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code path} of a {@code map} stage. For one thread. */
final class PathMapper implements MapStage.Mapper {
    private final Evaluator path;
    private final @Nullable Evaluator aggregate;
    private final MapStage.Config config;

    PathMapper(Expression path, MapStage.Config config) {
        this.path = path.compile(Subject.FIELD);
        this.aggregate = config.aggregate() == null ? null : config.aggregate().compile(Subject.GROUP);
        this.config = config;
    }

    @Override
    public void map(FlowRecord record, FieldTree tree, List<FieldNode> chosen) {
        Map<FieldPath, List<FieldNode>> groups = new LinkedHashMap<>();
        for (FieldNode field : chosen) {
            String text = path.evaluate(record, field).string();
            tree.countBytes(text.length());
            groups.computeIfAbsent(FieldTree.newPath(text, field), unused -> new ArrayList<>())
                    .add(field);
        }
        Map<FieldPath, List<FieldNode>> values = new LinkedHashMap<>();
        groups.forEach((to, group) -> {
            if (aggregate != null) {
                values.put(to, List.of(FieldNode.blank(tree).set(aggregate.evaluate(record, group))));
            } else if (group.size() > 1 || !group.get(0).path().equals(to)) {
                values.put(to, group.stream().map(FieldNode::deepCopy).toList());
            }
        });
        groups.forEach((to, group) -> group.forEach(field -> {
            if (!field.path().equals(to)) {
                record.noteRenaming(field.path(), to);
                if (!config.keepOriginal()) {
                    field.remove();
                }
            }
        }));
        groups.forEach((to, group) -> {
            List<FieldNode> arriving = values.get(to);
            if (arriving != null) {
                place(tree.make(to), to, group, arriving);
            }
        });
    }

    private void place(FieldNode target, FieldPath to, List<FieldNode> group, List<FieldNode> arriving) {
        boolean isFree = aggregate != null || target.isNull() || group.contains(target);
        if (!isFree && !target.isList()) {
            throw new RecordFault(
                    "FIELD_EXISTS",
                    "Cannot move " + group.get(0).path() + ", because " + to
                            + " exists. Change path or where, or remove that field first.");
        }
        if (isFree && arriving.size() == 1) {
            target.become(arriving.get(0));
            return;
        }
        if (isFree || !config.append()) {
            target.setEmptyList();
        }
        arriving.forEach(target::add);
    }
}
