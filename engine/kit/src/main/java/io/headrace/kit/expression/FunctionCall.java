package io.headrace.kit.expression;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import java.nio.charset.Charset;
import java.text.SimpleDateFormat;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One call in a compiled expression: its arguments, coerced on request, and a reused value for its result. */
final class FunctionCall implements ExpressionNode {
    final Value out = new Value();

    private final ExpressionNode[] nodes;
    private final Value[] arguments;
    private final Function<FunctionCall, Value> body;
    private @Nullable Evaluator context;

    /** Caches each argument's parsed form, such as a regex, with its text, so that a literal is parsed once. */
    private final @Nullable Object[] prepared;

    private final @Nullable String[] preparedFrom;

    FunctionCall(List<ExpressionNode> nodes, Function<FunctionCall, Value> body) {
        this.nodes = nodes.toArray(ExpressionNode[]::new);
        this.body = body;
        this.arguments = nodes.stream()
                .map(node -> node instanceof Constant constant ? constant.value() : new Value())
                .toArray(Value[]::new);
        this.prepared = new Object[nodes.size()];
        this.preparedFrom = new String[nodes.size()];
    }

    @Override
    public Value evaluate(Evaluator current) {
        context = current;
        for (int i = 0; i < nodes.length; i++) {
            arguments[i] = nodes[i].evaluate(current);
        }
        return body.apply(this);
    }

    Evaluator context() {
        return requireNonNull(context);
    }

    FlowRecord record() {
        return context().record();
    }

    Value value(int i) {
        return arguments[i];
    }

    String string(int i) {
        return arguments[i].string();
    }

    int integer(int i) {
        return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, arguments[i].whole()));
    }

    /** Null counts as empty. */
    List<?> list(int i) {
        if (arguments[i].isNull()) {
            return List.of();
        }
        if (arguments[i].object() instanceof List<?> list) {
            return list;
        }
        throw arguments[i].isNot("a list");
    }

    /** Null counts as empty. */
    Map<?, ?> map(int i) {
        if (arguments[i].isNull()) {
            return Map.of();
        }
        if (arguments[i].object() instanceof Map<?, ?> map) {
            return map;
        }
        throw arguments[i].isNot("a map");
    }

    FieldPath path(int i) {
        return prepared(i, FieldPath.class, text -> FieldPath.parse(text).requireSingle());
    }

    AttributeName attributeName(int i) {
        return prepared(i, AttributeName.class, AttributeName::new);
    }

    Pattern regex(int i) {
        return prepared(i, Pattern.class, text -> (Pattern) Settings.parse(Pattern.class, text));
    }

    Charset charset(int i) {
        try {
            return prepared(i, Charset.class, Charset::forName);
        } catch (IllegalArgumentException e) {
            throw arguments[i].isNot("a charset, such as UTF-8");
        }
    }

    SimpleDateFormat dateFormat(int i, ZoneId zone) {
        SimpleDateFormat format = prepared(i, SimpleDateFormat.class, Trees::dateFormat);
        format.setTimeZone(TimeZone.getTimeZone(zone));
        return format;
    }

    private <T> T prepared(int i, Class<T> type, Function<String, T> prepare) {
        String text = string(i);
        if (!text.equals(preparedFrom[i])) {
            prepared[i] = prepare.apply(text);
            preparedFrom[i] = text;
        }
        return type.cast(requireNonNull(prepared[i]));
    }
}
