package io.headrace.kit.expression;

import io.headrace.engine.value.Value;
import org.jspecify.annotations.Nullable;

/** A compiled piece of an expression. It reuses the value that it returns, which is valid until its next evaluation. */
@FunctionalInterface
interface ExpressionNode {
    Value evaluate(Evaluator context);

    /** A value that is known when the expression is compiled. */
    record Constant(Value value) implements ExpressionNode {
        static Constant of(@Nullable Object value) {
            return new Constant(new Value().set(value));
        }

        @Override
        public Value evaluate(Evaluator context) {
            return value;
        }
    }
}
