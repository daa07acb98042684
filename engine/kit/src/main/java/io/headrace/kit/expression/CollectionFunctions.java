package io.headrace.kit.expression;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code list:}, {@code map:}, {@code collection:}, and the unprefixed functions on lists and maps. */
final class CollectionFunctions {
    private CollectionFunctions() {}

    static void addTo(Library library) {
        library.add("list:join(list, separator)", call -> join(call.list(0).stream(), call));
        library.add(
                "list:joinSkipNulls(list, separator)",
                call -> join(call.list(0).stream().filter(Objects::nonNull), call));
        library.add(
                "map:join(map, separator, keySeparator)",
                call -> join(
                        call.map(0).entrySet().stream()
                                .map(entry -> entry.getKey() + call.string(2) + Trees.text(entry.getValue())),
                        call));
        library.add(
                "collection:size(list)",
                call -> call.value(0).object() instanceof Map<?, ?> map
                        ? map.size()
                        : call.list(0).size());
        library.add(
                "collection:get(list, index)",
                call -> call.integer(1) >= 0 && call.integer(1) < call.list(0).size()
                        ? call.list(0).get(call.integer(1))
                        : null);
        library.add(
                "collection:contains(list, item)",
                call -> call.list(0).stream()
                        .anyMatch(item -> Objects.deepEquals(item, call.value(1).object())));
        library.add(
                "collection:filterByRegExp(list, regex)",
                call -> call.list(0).stream()
                        .filter(item -> item != null
                                && call.regex(1).matcher(Trees.text(item)).matches())
                        .toList());
        library.add("emptyMap()", call -> Map.of());
        library.add("emptyList()", call -> List.of());
        library.add("isEmptyMap(map)", call -> call.map(0).isEmpty());
        library.add("isEmptyList(list)", call -> call.list(0).isEmpty());
        library.add(
                "size(map)", call -> call.value(0).isNull() ? -1 : call.map(0).size());
        library.add(
                "length(list)",
                call -> call.value(0).isNull() ? -1 : call.list(0).size());
        library.add("asFields(list)", call -> call.list(0));
        library.add(
                "sum(list)",
                call -> requireNonNullElse(
                        fold(call, (a, b) -> Operators.arithmetic('+', a, b, new Value())), (Object) 0L));
        library.add("max(list)", call -> fold(call, (a, b) -> MathFunctions.extreme(a, b, true, new Value())));
        library.add("min(list)", call -> fold(call, (a, b) -> MathFunctions.extreme(a, b, false, new Value())));
    }

    private static String join(Stream<?> items, FunctionCall call) {
        return items.map(Trees::text).collect(Collectors.joining(call.string(1)));
    }

    /** Nulls are left out. Adding zero makes a lone item a number too. */
    private static @Nullable Object fold(FunctionCall call, BinaryOperator<Value> combine) {
        return call.list(0).stream()
                .filter(Objects::nonNull)
                .map(item -> Operators.arithmetic('-', new Value().set(item), new Value(), new Value()))
                .reduce(combine)
                .map(Value::object)
                .orElse(null);
    }
}
