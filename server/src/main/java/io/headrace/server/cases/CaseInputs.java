package io.headrace.server.cases;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.FlowConfig;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.format.Content;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.Suggestions;
import io.headrace.kit.config.Settings;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import io.headrace.kit.json.JsonSpan;
import io.headrace.server.config.FlowCase;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the records and the times of a case's inputs. */
final class CaseInputs {
    /** The time of a first input that gives none. */
    static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private static final String OPERATION = ChangeHeader.Q_H_OPERATION.name();

    private CaseInputs() {}

    static List<Instant> times(List<FlowCase.Input> inputs) {
        List<Instant> times = new ArrayList<>();
        Instant time = START;
        for (FlowCase.Input input : inputs) {
            String key = "input[" + times.size() + "].at";
            Instant next = input.at() != null
                    ? parse(input.at(), key)
                    : time.plus(requireNonNullElse(input.after(), Duration.ZERO));
            if (!times.isEmpty() && next.isBefore(time)) {
                throw new CaseMistake(
                        key,
                        "this input is received before the one above it, at " + time
                                + ". Put the inputs in the order of their times.");
            }
            time = next;
            times.add(time);
        }
        return times;
    }

    /** The input's own stream, or else one that the flow reads. */
    static String streamOf(FlowCase.Input input, String id, FlowConfig flow) {
        return input.stream() != null
                ? input.stream()
                : flow.from().streams().stream()
                        .findFirst()
                        .map(pattern -> pattern.toString().replace("*", "test").replace("?", "x"))
                        .orElse(id);
    }

    /** Reads the input as a line of {@code replay}, so that changes and field types are stored as a server stores them. */
    static FlowRecord record(FlowCase.Input input, Route route, Limits limits, String key) throws IOException {
        ReadOptions options = Settings.of(ReadOptions.class, Map.of("envelope", "headrace"));
        try (Records records = new Records(Format.NDJSON, Content.of(replayLine(input, key)), options, limits)) {
            FlowRecord record = requireNonNull(records.nextGood()).load(new FlowRecord(route), "", "", new HeaderMap());
            input.attributes()
                    .forEach((name, text) ->
                            record.attributes().put(new AttributeName(name.toString()).toString(), text.toString()));
            return record;
        } catch (HeadraceException | IllegalArgumentException e) {
            throw new CaseMistake(key, String.valueOf(e.getMessage()));
        }
    }

    private static TextBuffer replayLine(FlowCase.Input input, String key) {
        Map<String, Object> change = new LinkedHashMap<>(input.change());
        Map<String, Object> attributes = new LinkedHashMap<>();
        if (!change.isEmpty()) {
            attributes.put(
                    Operation.ATTRIBUTE.toString(),
                    operationOf(input, key + ".change").code());
            change.putIfAbsent(
                    ChangeHeader.Q_H_CHANGE_SEQ.name(), "0"); // An insert with an empty one is a row of a load.
        }
        TextBuffer line = new TextBuffer()
                .append("{\"change\":" + Documents.write(change) + ",\"attributes\":" + Documents.write(attributes));
        member(line, "before", input.before());
        member(line, "fieldTypes", input.fieldTypes());
        member(line, "fieldAttributes", input.fieldAttributes());
        member(line, "value", input.value());
        return line.append("}\n");
    }

    private static Operation operationOf(FlowCase.Input input, String key) {
        List<String> headers =
                Stream.of(ChangeHeader.values()).map(ChangeHeader::name).toList();
        input.change().keySet().stream()
                .filter(name -> !headers.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new CaseMistake(
                            key + "." + name,
                            Names.quote(name) + " is not a change header. " + Suggestions.advice(name, headers));
                });
        return Stream.of(Operation.values())
                .filter(each ->
                        each.header().equals(String.valueOf(input.change().get(OPERATION))))
                .findFirst()
                .orElseThrow(() -> new CaseMistake(
                        key, "a change needs " + OPERATION + ". Set it to INSERT, UPDATE, DELETE or TRUNCATE."));
    }

    private static void member(TextBuffer line, String name, @Nullable JsonSpan json) {
        if (json != null) {
            json.write(line.append(",\"" + name + "\":"));
        }
    }

    private static Instant parse(String time, String key) {
        try {
            return OffsetDateTime.parse(time).toInstant();
        } catch (DateTimeException e) {
            throw new CaseMistake(
                    key, Names.quote(time) + " is not a time with a zone. Write it like 2026-03-01T09:30:00Z.");
        }
    }
}
