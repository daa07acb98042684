package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.SyntaxFault;
import io.headrace.kit.record.SentHeaders;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;

/** Turns message headers into stored attributes. Any sender can write Headrace's own headers, so those are all checked. */
public final class HeaderReader {
    private static final Set<String> OURS = Stream.of(
                    Stream.of(Origin.HEADER, Origin.JOURNAL, Origin.CHANGE_SEQ, Origin.BEFORE, Origin.FIELDS),
                    Stream.of(ChangeHeader.values()).map(ChangeHeader::name),
                    Stream.of(ErrorAttribute.values()).map(ErrorAttribute::key))
            .flatMap(names -> names)
            .collect(Collectors.toUnmodifiableSet());

    private HeaderReader() {}

    static boolean isOurs(String name) {
        return OURS.contains(name);
    }

    /** Whether another sender's header of this name may become an attribute. */
    public static boolean admits(String name, boolean isTrusted) {
        return !isOurs(name) && SentHeaders.admits(name, isTrusted);
    }

    /** The attributes of another sender's message. */
    static Map<String, String> foreign(Map<String, String> headers, boolean isTrusted) {
        Map<String, String> attributes = new LinkedHashMap<>(headers);
        attributes.keySet().removeIf(name -> !admits(name, isTrusted));
        return attributes;
    }

    /** All that our target wrote for this value. A header that is not sound is a {@link HeadraceException}. */
    static Map<String, String> restore(Map<String, String> headers, Origin origin, Item item, Limits limits) {
        Map<String, String> attributes = new LinkedHashMap<>(headers);
        attributes
                .keySet()
                .removeIf(name -> name.isEmpty() || name.startsWith(HeaderMap.INTERNAL_PREFIX) || isOurs(name));
        attributes.put(Origin.HEADER, origin.text());
        copy(headers, Origin.JOURNAL, Origin.JOURNAL, attributes);
        copy(headers, ChangeHeader.Q_H_CHANGE_SEQ.name(), Origin.CHANGE_SEQ, attributes);
        try {
            restoreChange(headers, origin, attributes);
            if (headers.containsKey(Origin.BEFORE)) {
                attributes.put(ChangeHeader.BEFORE, row(headers.get(Origin.BEFORE), limits));
            }
            if (headers.containsKey(Origin.FIELDS) && item.own().length() == 0) {
                restoreNotes(Documents.read(headers.get(Origin.FIELDS)), item, attributes);
            }
            if (headers.containsKey(ErrorAttribute.CODE.key())) {
                Stream.of(ErrorAttribute.values())
                        .forEach(each -> copy(headers, each.key(), HeaderMap.INTERNAL_PREFIX + each.key(), attributes));
                attributes.computeIfPresent(
                        HeaderMap.INTERNAL_PREFIX + ErrorAttribute.TIMESTAMP.key(),
                        (name, text) -> Long.valueOf(text).toString());
            }
        } catch (IOException
                | DateTimeException
                | ArithmeticException
                | IllegalArgumentException
                | SyntaxFault
                | RecordFault e) {
            throw new HeadraceException(
                    ErrorCode.PROTOCOL_INVALID,
                    "Headrace's headers on it are damaged, or do not fit its value. Check what rewrites the topic's messages.");
        }
        return attributes;
    }

    private static void restoreChange(Map<String, String> headers, Origin origin, Map<String, String> attributes) {
        for (ChangeHeader each : EnumSet.range(ChangeHeader.Q_H_STREAM_POSITION, ChangeHeader.Q_H_XACT_ID)) {
            String text = headers.get(each.name());
            if (text != null) {
                attributes.put(
                        each.storedName(),
                        each.isTime() ? Long.toString(JournalTime.micros(Instant.parse(text))) : text);
            }
        }
        if (origin.kind() != Origin.OriginKind.PLAIN) {
            Operation operation = origin.kind() == Origin.OriginKind.LOAD
                    ? Operation.LOAD
                    : Operation.valueOf(headers.getOrDefault(ChangeHeader.Q_H_OPERATION.name(), ""));
            attributes.put(ChangeHeader.Q_H_OPERATION.storedName(), operation.name());
        }
    }

    private static String row(String json, Limits limits) {
        byte[] bytes = json.getBytes(UTF_8);
        JsonScanner scanner = new JsonScanner(limits.nesting());
        if (!json.startsWith("{")
                || scanner.scan(new UnsafeBuffer(bytes), 0, bytes.length) < bytes.length
                || scanner.wasMultiline()) {
            throw new IllegalArgumentException();
        }
        return json;
    }

    private static void restoreNotes(Map<String, Object> notes, Item item, Map<String, String> attributes) {
        Fields fields =
                item.load(new FlowRecord(Route.NONE), "", "", new HeaderMap()).fields();
        notes.forEach((path, named) -> (named instanceof Map<?, ?> map ? map : Map.of()).forEach((name, text) -> {
            FieldPath field = FieldPath.parse(path).requireSingle();
            if (name.toString().contains("\n")) {
                throw new IllegalArgumentException();
            }
            fields.setAttribute(
                    field,
                    name.toString(),
                    name.equals("") ? FieldType.valueOf(text.toString()).name() : text.toString());
            // Reading it fails if the value is not of that type.
            if (fields.get(field, new Value())) {
                attributes.put(FieldNotes.PREFIX + name + "\n" + field, text.toString());
            }
        }));
    }

    private static void copy(Map<String, String> headers, String name, String as, Map<String, String> attributes) {
        Optional.ofNullable(headers.get(name)).ifPresent(text -> attributes.put(as, text));
    }
}
