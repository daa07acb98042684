package io.headrace.app.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.headrace.core.block.BodyParser;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.memory.BufferPool;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.RecordSplitter;
import io.headrace.kit.json.JsonOutput;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.SyntaxFault;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Holds the JSON scanner to Jackson's verdict, and the two readers of bodies and files to each other. */
final class JsonSubject implements Subject {
    private static final JsonFactory JACKSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(1 << 20)
                    .maxNestingDepth(1 << 20)
                    .build())
            .build();

    private final CommitBuilder commit = new CommitBuilder(new BufferPool(16 << 20));

    @Override
    public List<byte[]> seeds() {
        return Subject.texts(
                "{\"a\":[1,-2.5e+3,true,false,null],\"é\\u00e9\\n\":{}}",
                "[{\"a\":1},\r\n 2]",
                "\uFEFF1\n\"\\ud83d\\ude00\"\n\n[]");
    }

    @Override
    public void accept(byte[] input) throws IOException {
        String text = new String(input, UTF_8);
        boolean isSound = Arrays.equals(text.getBytes(UTF_8), input) && jacksonAccepts(text);
        assertThat(scannerAccepts(input)).isEqualTo(isSound);
        if (isSound) {
            FlowRecord record =
                    Subject.sample().loadJson(1, 0, "s", "http", text.strip().getBytes(UTF_8));
            for (FieldPath path : record.fields().expand(FieldPath.parse("/*"))) {
                assertThat(record.fields().get(path, new Value()))
                        .as("%s is found again", path)
                        .isTrue();
            }
        }
        for (Format format : List.of(Format.JSON, Format.NDJSON, Format.TEXT)) {
            long inBody = recordsInBody(input, format);
            long inFile = recordsInFile(input, format);
            // A body's nesting is limited as it is read and a file's once it is sent, and a file named ndjson may be
            // pretty-printed.
            boolean mayDiffer = inBody < 0
                    && (format == Format.NDJSON
                            || text.chars().filter(c -> c == '[' || c == '{').count() > 512);
            assertThat(inBody == inFile || mayDiffer)
                    .as("%s: %d in a body, %d in a file", format, inBody, inFile)
                    .isTrue();
        }
    }

    private long recordsInBody(byte[] input, Format format) {
        commit.clear();
        commit.beginBatch("s", "http", new HeaderMapWriter());
        try {
            new BodyParser(512).readBody(format, new UnsafeBuffer(input), 0, input.length, commit);
            return commit.count();
        } catch (HeadraceException refusal) {
            assertThat(refusal.line()).isPositive();
            return -1;
        }
    }

    private static long recordsInFile(byte[] input, Format format) throws IOException {
        try {
            RecordSplitter records = new RecordSplitter(new ByteArrayInputStream(input), format, () -> {});
            long count = 0;
            for (; records.next(); count++) {
                records.writeLine(new JsonOutput(OutputStream.nullOutputStream()));
            }
            return count;
        } catch (HeadraceException refusal) {
            return -1;
        }
    }

    private static boolean scannerAccepts(byte[] json) {
        UnsafeBuffer bytes = new UnsafeBuffer(json);
        try {
            int end = new JsonScanner(json.length + 1)
                    .scan(bytes, JsonScanner.skipSpace(bytes, 0, json.length), json.length);
            return JsonScanner.skipSpace(bytes, end, json.length) == json.length;
        } catch (SyntaxFault fault) {
            return false;
        }
    }

    private static boolean jacksonAccepts(String json) {
        try (JsonParser parser = JACKSON.createParser(json)) {
            JsonToken first = parser.nextToken();
            parser.skipChildren().finishToken();
            return first != null && parser.nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }
}
