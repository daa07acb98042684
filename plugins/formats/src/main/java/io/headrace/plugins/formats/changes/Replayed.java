package io.headrace.plugins.formats.changes;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.FieldType;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Records as {@code replay} prints them, with their attributes, types, change headers and old rows. */
public final class Replayed extends BuiltInEnvelope {
    public Replayed() {
        super("headrace");
    }

    @Override
    List<MessageContent> read(MessageValue line) {
        if (line.get("heartbeat").exists()) {
            return List.of(MessageContent.marker("heartbeat"));
        }
        if (!line.get("value").exists() || !line.get("change").isMap()) {
            throw new IllegalArgumentException("it lacks 'value' or 'change'");
        }
        MessageValue value = line.get("value").noted(notes(line));
        value.requireNotedTypes(0);
        Map<String, String> attributes = new LinkedHashMap<>();
        line.get("attributes").members().forEach((name, text) -> attributes.put(name, text.text()));
        attributes.keySet().removeIf(name -> name.startsWith(HeaderMap.INTERNAL_PREFIX));
        if (!attributes.containsKey(Operation.ATTRIBUTE.toString())) {
            return List.of(item -> {
                value.append(item.value);
                value.note(item);
                attributes.forEach(item::attribute);
            });
        }
        MessageValue headers = line.get("change");
        MessageValue named = headers.get(ChangeHeader.Q_H_OPERATION.name());
        Operation operation = Stream.of(Operation.values())
                .filter(each -> each.name().equals(named.text()))
                .findFirst()
                .orElseThrow(() -> unknown("Q_H_OPERATION", named));
        boolean isLoad = operation == Operation.INSERT
                && headers.get(ChangeHeader.Q_H_CHANGE_SEQ.name()).text().isEmpty();
        Change change = new Change(
                isLoad ? Operation.LOAD : operation,
                value.members(),
                line.get("before").row());
        change.value = value;
        change.attributes.putAll(attributes);
        for (ChangeHeader header : EnumSet.range(ChangeHeader.Q_H_STREAM_POSITION, ChangeHeader.Q_H_XACT_ID)) {
            change.header(header, headers.get(header.name()).unlessEmpty());
        }
        return List.of(change);
    }

    private static Map<String, Map<String, String>> notes(MessageValue line) {
        Map<String, Map<String, String>> notes = new HashMap<>();
        line.get("fieldAttributes")
                .members()
                .forEach((path, named) -> named.members().forEach((name, text) -> {
                    if (!name.isEmpty() && !name.contains("\n")) {
                        notesAt(notes, path).put(name, text.text());
                    }
                }));
        line.get("fieldTypes")
                .members()
                .forEach((path, named) -> notesAt(notes, path)
                        .put("", FieldType.valueOf(named.text()).name()));
        return notes;
    }

    private static Map<String, String> notesAt(Map<String, Map<String, String>> notes, String path) {
        return notes.computeIfAbsent(path.equals("/") ? "" : path, unused -> new LinkedHashMap<>());
    }
}
