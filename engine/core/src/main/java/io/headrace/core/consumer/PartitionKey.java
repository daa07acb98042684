package io.headrace.core.consumer;

import io.headrace.engine.config.Written;
import io.headrace.kit.config.Verbatim;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Scope;
import java.util.regex.Pattern;

/** An expression that chooses a record's partition. The journal keeps its text, so it must give one value for one record, always. */
public record PartitionKey(Expression expression) implements Verbatim, Written {
    private static final Pattern CHANGING = Pattern.compile("uuid:|time:now|[rR]andom");

    public static PartitionKey parse(String text) {
        Expression expression = Expression.parse(text, Scope.REMOTE);
        if (!expression.needsRecord() || CHANGING.matcher(text).find()) {
            throw new IllegalArgumentException(
                    "a partition key must depend on the record and on nothing else, as \"${record:value('/id')}\" does.");
        }
        return new PartitionKey(expression);
    }

    @Override
    public String toString() {
        return expression.toString();
    }
}
