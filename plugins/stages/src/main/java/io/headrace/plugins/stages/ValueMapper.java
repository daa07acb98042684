package io.headrace.plugins.stages;

import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Subject;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@code value} of a {@code map} stage. For one thread. */
final class ValueMapper implements MapStage.Mapper {
    /** An expression's result keeps these types, so a result without one is a change even if its JSON is the same. */
    private static final Set<FieldType> CARRIED = EnumSet.of(
            FieldType.DECIMAL,
            FieldType.BYTE_ARRAY,
            FieldType.DATE,
            FieldType.TIME,
            FieldType.DATETIME,
            FieldType.ZONED_DATETIME);

    private final Evaluator value;

    ValueMapper(Expression value) {
        this.value = value.compile(Subject.FIELD);
    }

    @Override
    public void map(FlowRecord record, FieldTree tree, List<FieldNode> chosen) {
        Map<FieldNode, FieldNode> results = new LinkedHashMap<>();
        for (FieldNode field : chosen) {
            Value result = value.evaluate(record, field);
            boolean isSame = result.hiddenType() == null
                    && field.hasJson(result.writeJson(tree.buffer.clear()))
                    && !(field.hasNotedType() && CARRIED.contains(field.type()));
            if (!isSame) {
                results.put(field, field.copy().set(result));
            }
        }
        results.forEach(FieldNode::become);
    }
}
