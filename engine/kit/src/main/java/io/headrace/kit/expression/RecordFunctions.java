package io.headrace.kit.expression;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code record:} */
final class RecordFunctions {
    private RecordFunctions() {}

    static void addTo(Library library) {
        library.addInPlace("record:value(path)", RecordFunctions::field);
        library.addInPlace(
                "record:valueOrDefault(path, default)", call -> field(call).isNull() ? call.value(1) : call.out);
        library.addInPlace(
                "record:exists(path)",
                call -> call.out.setBoolean(call.record().fields().document().find(call.path(0))));
        library.add(
                "record:type(path)",
                call -> Objects.toString(call.record().fields().type(call.path(0), call.out), null));
        library.addInPlace("record:before(path)", call -> {
            Fields row = new Fields();
            return call.record().attributes().before(row) && row.get(call.path(0), call.out)
                    ? call.out
                    : call.out.setNull();
        });
        library.addInPlace("record:attribute(name)", RecordFunctions::attribute);
        library.addInPlace("record:attributeOrDefault(name, default)", call -> {
            if (attribute(call).isNull()) {
                call.value(1).writeText(call.out.beginText());
                call.out.endText();
            }
            return call.out;
        });
        library.add("record:fieldAttribute(path, name)", RecordFunctions::fieldAttribute);
        library.add(
                "record:fieldAttributeOrDefault(path, name, default)",
                call -> requireNonNullElse(fieldAttribute(call), call.string(2)));
        library.addInPlace(
                "record:seq()", call -> call.out.setWhole(call.record().seq()));
        library.add("record:stream()", call -> call.record().stream());
        library.add("record:receivedAt()", call -> call.record().receivedAt().instant());
        library.add("record:id()", call -> call.record().sourceId());
        library.add("record:creator()", call -> call.record().creator());
        library.add("record:path()", call -> call.record().stagesPath());
        Map.of("eventType", "type", "eventVersion", "version", "eventCreation", "creation_timestamp")
                .forEach((function, suffix) -> {
                    AttributeName name = new AttributeName("sdc.event." + suffix);
                    library.addInPlace(
                            "record:" + function + "()", call -> call.record().attribute(name, call.out));
                });
        addErrors(library);
        addDelimited(library);
    }

    private static void addErrors(Library library) {
        for (ErrorAttribute attribute : ErrorAttribute.values()) {
            if (attribute != ErrorAttribute.TIMESTAMP) {
                library.add("record:" + attribute.key() + "()", call -> attribute.of(call.record()));
            }
        }
        library.add(
                "record:errorTime()",
                call -> Long.valueOf(requireNonNullElse(ErrorAttribute.TIMESTAMP.of(call.record()), "0")));
        for (String name : List.of("errorPipeline", "errorJobName")) {
            library.add("record:" + name + "()", call -> {
                String job = ErrorAttribute.JOB_ID.of(call.record());
                return job == null ? null : job.replaceFirst(":.*", "");
            });
        }
        library.add(
                "record:errorCollectorId()", call -> call.record().ownHeaders().get(ErrorAttribute.COLLECTOR_ID));
    }

    /** For a root list of maps, each with a header and a value. */
    private static void addDelimited(Library library) {
        library.add(
                "record:dValue(header)",
                call -> cell(call, column(call, "header").indexOf(call.string(0))));
        library.add("record:dValueAt(index)", call -> cell(call, call.integer(0)));
        library.add("record:dExists(header)", call -> column(call, "header").contains(call.string(0)));
        library.add("record:dIndex(header)", call -> column(call, "header").indexOf(call.string(0)));
        library.add(
                "record:dIsDupHeader(header)",
                call -> Collections.frequency(column(call, "header"), call.string(0)) > 1);
        library.add(
                "record:dHasDupHeaders()",
                call -> new HashSet<>(column(call, "header")).size()
                        < column(call, "header").size());
        library.add("record:dToMap()", call -> {
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            Iterator<@Nullable Object> values = column(call, "value").iterator();
            column(call, "header")
                    .forEach(header -> map.put(header == null ? "" + map.size() : header.toString(), values.next()));
            return map;
        });
    }

    private static Value field(FunctionCall call) {
        call.record().fields().get(call.path(0), call.out);
        return call.out;
    }

    private static Value attribute(FunctionCall call) {
        return call.record().attribute(call.attributeName(0), call.out);
    }

    private static @Nullable String fieldAttribute(FunctionCall call) {
        Fields fields = call.record().fields();
        return call.string(1).isEmpty() || !fields.document().find(call.path(0))
                ? null
                : fields.attribute(call.path(0), call.string(1));
    }

    private static @Nullable Object cell(FunctionCall call, int index) {
        List<@Nullable Object> values = column(call, "value");
        return index >= 0 && index < values.size() ? values.get(index) : null;
    }

    private static List<@Nullable Object> column(FunctionCall call, String key) {
        List<@Nullable Object> column = new ArrayList<>();
        call.record().fields().get(FieldPath.ROOT, call.out);
        if (call.out.object() instanceof List<?> cells) {
            cells.forEach(cell -> column.add(cell instanceof Map<?, ?> map ? map.get(key) : null));
        }
        return column;
    }
}
