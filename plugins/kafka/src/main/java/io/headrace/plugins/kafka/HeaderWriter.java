package io.headrace.plugins.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Operation;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Turns a record's attributes and change headers into message headers. What a request's records share is made once. For one thread. */
public final class HeaderWriter {
    private static final AttributeName CHANGE_SEQ = new AttributeName(ChangeHeader.Q_H_CHANGE_SEQ.name());
    private static final List<ChangeHeader> OTHER_CHANGE_HEADERS =
            List.copyOf(EnumSet.complementOf(EnumSet.of(ChangeHeader.Q_H_CHANGE_SEQ)));

    private static final Set<ChangeHeader> ALWAYS_SET =
            EnumSet.of(ChangeHeader.Q_H_OPERATION, ChangeHeader.Q_H_TIMESTAMP, ChangeHeader.Q_H_COMMIT_TIMESTAMP);

    @SuppressWarnings("ArrayRecordComponent") // The record is never compared.
    private record OwnName(byte[] bytes, String text, boolean isSent) {}

    /** The names of the latest records' own entries, by their place in the map. */
    private final List<OwnName> ownNames = new ArrayList<>();

    private final TextBuffer sharedBytes = new TextBuffer();
    private final HeaderMap shared = new HeaderMap();
    private final TextBuffer text = new TextBuffer();
    private final Value scratch = new Value();
    private final Predicate<String> isWanted;
    private final @Nullable Header journal;
    private List<Header> ofShared = List.of();
    private List<Header> ofPlain = List.of();
    private long plainMicros = -1;

    /** {@code journalId} is null in a cluster flow, which has none. {@code isWanted} picks the attributes. */
    public HeaderWriter(@Nullable String journalId, Predicate<String> isWanted) {
        this.journal = journalId == null ? null : header(Origin.JOURNAL, journalId);
        this.isWanted = isWanted;
    }

    public List<Header> write(FlowRecord record) {
        HeaderMap ownMap = record.ownHeaders();
        List<Header> headers = new ArrayList<>(ofShared.size() + ownNames.size() + 8);
        headers.addAll(ofShared(record.sharedHeaders()));
        Map<String, String> own = addOwn(ownMap, headers);
        addOrigin(record, own, headers);
        if (ownMap.hasInternal()) {
            headers.addAll(changeHeaders(record, own));
            addInternal(record, own, headers);
        } else {
            ofPlain = record.receivedAt().micros() == plainMicros ? ofPlain : changeHeaders(record, own);
            plainMicros = record.receivedAt().micros();
            headers.addAll(ofPlain);
        }
        return headers;
    }

    /** Adds the record's own attributes, each in place of a shared one of its name. Returns the entries that are not sent as they are. */
    private Map<String, String> addOwn(HeaderMap map, List<Header> headers) {
        Map<String, String> unsent = new HashMap<>();
        int sharedCount = headers.size();
        map.rewind();
        for (int index = 0; map.next(); index++) {
            OwnName name = nameAt(index, map);
            byte[] value = new byte[map.valueLength()];
            map.bytes().getBytes(map.valueOffset(), value);
            if (!name.isSent()) {
                unsent.put(name.text(), new String(value, UTF_8));
                continue;
            }
            for (int i = 0; i < sharedCount; i++) {
                if (headers.get(i).key().equals(name.text())) {
                    headers.remove(i);
                    sharedCount--;
                    break;
                }
            }
            headers.add(new RecordHeader(name.text(), value));
        }
        return unsent;
    }

    /** The name of the map's current entry. Successive records mostly have the same names in the same order, so few are decoded. */
    private OwnName nameAt(int index, HeaderMap map) {
        text.clear().append(map.bytes(), map.nameOffset(), map.nameLength());
        if (index < ownNames.size()) {
            byte[] known = ownNames.get(index).bytes();
            if (Arrays.equals(known, 0, known.length, text.array(), 0, text.length())) {
                return ownNames.get(index);
            }
        }
        String decoded = text.toString();
        OwnName name = new OwnName(Arrays.copyOf(text.array(), text.length()), decoded, isSent(decoded));
        if (index < ownNames.size()) {
            ownNames.set(index, name);
        } else {
            ownNames.add(name);
        }
        return name;
    }

    /** A record that came through Kafka keeps its first origin. */
    private void addOrigin(FlowRecord record, Map<String, String> own, List<Header> headers) {
        String operation = own.get(ChangeHeader.Q_H_OPERATION.storedName());
        Origin.OriginKind kind = operation == null
                ? Origin.OriginKind.PLAIN
                : operation.equals(Operation.LOAD.name()) ? Origin.OriginKind.LOAD : Origin.OriginKind.CHANGE;
        String first = own.get(Origin.HEADER);
        if (first == null) {
            record.attribute(CHANGE_SEQ, scratch).writeText(text.clear());
        } else {
            text.clear().append(own.getOrDefault(Origin.CHANGE_SEQ, ""));
        }
        if (text.length() > 0) {
            headers.add(header(ChangeHeader.Q_H_CHANGE_SEQ.name(), text));
        }
        if (first == null) {
            long micros = record.receivedAt().micros();
            Origin.write(kind, record.seq(), micros, record.stream(), record.source(), text.clear());
        } else {
            boolean isPlain = kind == Origin.OriginKind.PLAIN;
            text.clear().append(isPlain ? first : first.replaceFirst(" [A-Z]+ ", " " + kind + " "));
        }
        headers.add(header(Origin.HEADER, text));
        String firstJournal = own.get(Origin.JOURNAL);
        if (firstJournal != null) {
            headers.add(header(Origin.JOURNAL, firstJournal));
        } else if (journal != null) {
            headers.add(journal);
        }
    }

    private static void addInternal(FlowRecord record, Map<String, String> own, List<Header> headers) {
        Optional.ofNullable(own.get(ChangeHeader.BEFORE)).ifPresent(row -> headers.add(header(Origin.BEFORE, row)));
        Map<String, Map<String, String>> notes = new LinkedHashMap<>();
        if (own.keySet().stream().anyMatch(name -> name.startsWith(FieldNotes.PREFIX))) {
            FieldNotes.read(record.ownHeaders(), notes);
            headers.add(header(Origin.FIELDS, Documents.write(notes)));
        }
        for (ErrorAttribute attribute : ErrorAttribute.values()) {
            Optional.ofNullable(own.get(HeaderMap.INTERNAL_PREFIX + attribute.key()))
                    .ifPresent(text -> headers.add(header(attribute.key(), text)));
        }
    }

    private List<Header> ofShared(HeaderMap map) {
        if (!shared.hasSameBytes(map)) {
            sharedBytes.clear().append(map.bytes(), map.offset(), map.length());
            shared.wrap(sharedBytes.view(), 0, map.length()).stamp(map.stamp());
            ofShared = map.toMap().entrySet().stream()
                    .filter(each -> isSent(each.getKey()))
                    .map(each -> header(each.getKey(), each.getValue()))
                    .toList();
        }
        return ofShared;
    }

    private boolean isSent(String name) {
        return !name.startsWith(HeaderMap.INTERNAL_PREFIX) && !HeaderReader.isOurs(name) && isWanted.test(name);
    }

    /** The record's change headers, without the empty ones. */
    private static List<Header> changeHeaders(FlowRecord record, Map<String, String> own) {
        List<Header> headers = new ArrayList<>();
        for (ChangeHeader each : OTHER_CHANGE_HEADERS) {
            String text = ALWAYS_SET.contains(each) || own.containsKey(each.storedName()) ? each.of(record) : null;
            if (text != null && !text.isEmpty()) {
                headers.add(header(each.name(), text));
            }
        }
        return headers;
    }

    private static Header header(String name, String text) {
        return new RecordHeader(name, text.getBytes(UTF_8));
    }

    private static Header header(String name, TextBuffer text) {
        return new RecordHeader(name, Arrays.copyOf(text.array(), text.length()));
    }
}
