package io.headrace.kit.expression;

import io.headrace.engine.config.Written;
import io.headrace.kit.config.Restricted;
import java.lang.reflect.RecordComponent;

/** An expression that must be true or false. Plain text would always be false, so it is refused. */
public record Condition(Expression expression) implements Written, Restricted {
    public static Condition parse(String text) {
        return parse(text, Scope.REMOTE);
    }

    public static Condition parse(String text, Scope scope) {
        Expression expression = Expression.parse(text.strip(), scope);
        if (!expression.isLone() && !text.strip().matches("true|false")) {
            throw new IllegalArgumentException("a condition is one expression with no text around it. Try: ${"
                    + text.strip().replaceAll("\\$\\{([^}]*)}", "($1)") + "}");
        }
        return new Condition(expression);
    }

    public Evaluator compile() {
        return expression.compile();
    }

    public Evaluator compile(Subject subject) {
        return expression.compile(subject);
    }

    @Override
    public void checkUseIn(RecordComponent setting) {
        expression.checkUseIn(setting);
    }

    @Override
    public String identity() {
        return expression.identity();
    }
}
