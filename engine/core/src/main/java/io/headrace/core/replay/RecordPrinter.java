package io.headrace.core.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.InternalAttribute;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.JsonOutput;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Prints records as JSON lines. For one thread. */
public final class RecordPrinter {
    private static final ChangeHeader[] CHANGE_HEADERS = ChangeHeader.values();
    private static final InternalAttribute[] INTERNAL_ATTRIBUTES = InternalAttribute.values();

    private static final UnsafeBuffer BEFORE = new UnsafeBuffer(ChangeHeader.BEFORE.getBytes(UTF_8));

    private final JsonOutput json;
    private boolean firstMember;

    public RecordPrinter(JsonOutput json) {
        this.json = json;
    }

    public void print(RecordView record, boolean valueOnly) throws IOException {
        if (valueOnly) {
            value(record);
            json.raw('\n');
        } else {
            printRecord("", record);
        }
    }

    /** {@code opening} is members to put first, each with its comma. */
    public void printRecord(String opening, RecordView record) throws IOException {
        json.raw("{" + opening + "\"seq\":" + record.seq());
        firstMember = false;
        member("stream", record.stream());
        member("receivedAt", record.receivedAt().iso());
        open(",\"change\":{");
        for (ChangeHeader header : CHANGE_HEADERS) {
            member(header.name(), header.of(record));
        }
        open("},\"attributes\":{");
        attributes(record.sharedHeaders(), record.ownHeaders());
        attributes(record.ownHeaders(), null);
        open("},\"internal\":{");
        for (InternalAttribute attribute : INTERNAL_ATTRIBUTES) {
            member(attribute.key(), attribute.of(record));
        }
        if (ErrorAttribute.isErrorRecord(record)) {
            errorAttributes(record);
        }
        json.raw('}');
        fieldAttributes(record);
        before(record.ownHeaders());
        json.raw(",\"value\":");
        value(record);
        json.raw("}\n");
    }

    private void attributes(HeaderMap map, @Nullable HeaderMap overlay) throws IOException {
        for (map.rewind(); map.next(); ) {
            if (!map.isInternal()
                    && (overlay == null || !overlay.find(map.bytes(), map.nameOffset(), map.nameLength()))) {
                separate();
                json.string(map.bytes(), map.nameOffset(), map.nameLength());
                json.raw(':');
                json.string(map.bytes(), map.valueOffset(), map.valueLength());
            }
        }
    }

    private void fieldAttributes(RecordView record) throws IOException {
        if (!record.ownHeaders().hasInternal()) {
            return;
        }
        Map<String, Map<String, String>> notes = new LinkedHashMap<>();
        FieldNotes.read(record.ownHeaders(), notes);
        Map<String, String> types = new LinkedHashMap<>();
        notes.forEach((path, named) -> Optional.ofNullable(named.remove(""))
                .ifPresent(type -> types.put(path, type))); // The empty name holds a type.
        notes.values().removeIf(Map::isEmpty);
        memberUnlessEmpty("fieldTypes", types);
        memberUnlessEmpty("fieldAttributes", notes);
    }

    private void memberUnlessEmpty(String name, Map<String, ?> members) throws IOException {
        if (!members.isEmpty()) {
            byte[] text = (",\"" + name + "\":" + Documents.write(members)).getBytes(UTF_8);
            json.raw(new UnsafeBuffer(text), 0, text.length);
        }
    }

    private void before(HeaderMap own) throws IOException {
        if (own.find(BEFORE, 0, BEFORE.capacity())) {
            json.raw(",\"before\":");
            json.raw(own.bytes(), own.valueOffset(), own.valueLength());
        }
    }

    private void errorAttributes(RecordView record) throws IOException {
        for (ErrorAttribute attribute : ErrorAttribute.values()) {
            String value = attribute.of(record);
            if (attribute == ErrorAttribute.TIMESTAMP && value != null) {
                name(attribute.key());
                json.raw(value);
            } else {
                member(attribute.key(), value);
            }
        }
    }

    private void value(RecordView record) throws IOException {
        DirectBuffer bytes = record.bytes();
        int offset = record.payloadOffset();
        int length = record.payloadLength();
        switch (record.kind()) {
            case JSON -> json.raw(bytes, offset, length);
            case JSON_MULTILINE -> json.compact(bytes, offset, length);
            case TEXT -> {
                json.raw("{\"text\":");
                json.string(bytes, offset, length);
                json.raw('}');
            }
            case BYTES -> {
                json.raw("{\"bytes\":");
                json.base64(bytes, offset, length);
                json.raw('}');
            }
        }
    }

    private void open(String text) throws IOException {
        json.raw(text);
        firstMember = true;
    }

    private void member(String name, @Nullable String value) throws IOException {
        name(name);
        json.string(value);
    }

    private void name(String name) throws IOException {
        separate();
        json.raw('"');
        json.raw(name);
        json.raw("\":");
    }

    private void separate() throws IOException {
        if (!firstMember) {
            json.raw(',');
        }
        firstMember = false;
    }

    /** One record as {@link #printRecord} prints it. */
    public static JsonSpan asJson(RecordView record) {
        TextBuffer line = new TextBuffer();
        JsonOutput output = new JsonOutput(line);
        try {
            new RecordPrinter(output).printRecord("", record);
            output.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new JsonSpan(line.array(), 0, line.length() - 1);
    }
}
