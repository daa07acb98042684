package io.headrace.kit.expression;

import io.headrace.engine.config.Written;

/** An expression that must be true or false. Plain text would always be false, so it is refused. */
public record Condition(Expression expression) implements Written {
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

    @Override
    public String identity() {
        return expression.identity();
    }
}
