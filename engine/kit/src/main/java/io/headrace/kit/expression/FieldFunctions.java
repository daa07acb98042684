package io.headrace.kit.expression;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.Value;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code f:} and {@code field:}, and the functions on the {@code fields} that a {@code map} stage aggregates. */
final class FieldFunctions {
    static final String FIELDS = "fields";

    /** The constant {@code fields}. */
    static final class Group implements ExpressionNode {
        private final Value out = new Value();

        @Override
        public Value evaluate(Evaluator context) {
            return out.set(each(context, field -> field.value(out).object()));
        }
    }

    /** A function that only {@code map} can apply. */
    private record Mapping(BiFunction<VisitedField, Value, Object> body) implements ExpressionNode {
        @Override
        public Value evaluate(Evaluator context) {
            throw RecordFault.evaluation(
                    "previousPath() and fieldByPreviousPath() have no value. Write map(fields, previousPath()).");
        }
    }

    private FieldFunctions() {}

    /** The subject that an expression must have to call this function. */
    static Subject subjectOf(String function) {
        return switch (function) {
            case "field:field" -> Subject.NEW_FIELD;
            case "map", "previousPath", "fieldByPreviousPath" -> Subject.GROUP;
            default -> function.startsWith("f:") ? Subject.FIELD : Subject.RECORD;
        };
    }

    static void addTo(Library library) {
        library.add("field:field()", call -> call.context().fieldName());
        library.add("f:name()", call -> field(call).name());
        library.add("f:path()", call -> field(call).pathText());
        library.add("f:type()", call -> field(call).type().name());
        library.add("f:index()", call -> field(call).index());
        library.add("f:attribute(name)", call -> field(call).attribute(call.string(0)));
        library.addInPlace("f:value()", call -> field(call).value(call.out));
        library.addInPlace("f:parent()", call -> valueOf(field(call).parent(), call));
        library.add("f:parentPath()", call -> {
            VisitedField parent = field(call).parent();
            return parent == null ? null : parent.pathText();
        });
        library.addInPlace("f:getSiblingWithName(name)", call -> valueOf(sibling(call), call));
        library.add("f:hasSiblingWithName(name)", call -> sibling(call) != null);
        library.add("f:hasSiblingWithValue(name, value)", call -> {
            Value found = valueOf(sibling(call), call);
            return !found.isNull()
                    && found.kind() == call.value(1).kind()
                    && Comparisons.areEqual(found, call.value(1));
        });
        library.addSpecial("previousPath()", (parser, arguments) -> new Mapping((field, scratch) -> field.pathText()));
        library.addSpecial(
                "fieldByPreviousPath()",
                (parser, arguments) -> new Mapping((field, scratch) -> Collections.singletonMap(
                        field.pathText(), field.value(scratch).object())));
        library.addSpecial("map(fields, function)", (parser, arguments) -> {
            if (!(arguments.get(0) instanceof Group) || !(arguments.get(1) instanceof Mapping mapping)) {
                throw new IllegalArgumentException(
                        "it takes fields, and then previousPath() or fieldByPreviousPath().");
            }
            Value out = new Value();
            return context -> out.set(each(context, field -> mapping.body().apply(field, out)));
        });
    }

    private static List<?> each(Evaluator context, Function<VisitedField, @Nullable Object> function) {
        return context.group().stream().map(function).toList();
    }

    private static VisitedField field(FunctionCall call) {
        return call.context().field();
    }

    private static @Nullable VisitedField sibling(FunctionCall call) {
        VisitedField parent = field(call).parent();
        return parent == null ? null : parent.member(call.string(0));
    }

    private static Value valueOf(@Nullable VisitedField field, FunctionCall call) {
        return field == null ? call.out.setNull() : field.value(call.out);
    }
}
