package io.headrace.core.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.core.memory.BufferPool;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RandomJson;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.RecordSplitter;
import io.headrace.kit.json.JsonOutput;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A body read whole by the server and a file read in pieces by {@code send} must give the same records and errors. */
class ReadersTest {
    private final BufferPool pool = new BufferPool(64 << 20);

    static Stream<Arguments> ordinary() {
        return Stream.of(
                Arguments.of(Format.JSON, "{\"a\":1}", "{\"a\":1}\n"),
                Arguments.of(
                        Format.JSON, "\uFEFF{\"a\":1}\r\n\r\n\uFEFF{\"a\": 2.50}\r\n", "{\"a\":1}\n{\"a\": 2.50}\n"),
                Arguments.of(
                        Format.JSON,
                        "{\n  \"a\": \"x y\"\n}{\"b\":2} 12 true",
                        "{\"a\":\"x y\"}\n{\"b\":2}\n12\ntrue\n"),
                Arguments.of(Format.JSON, " [ {\"a\":1},\n [2] ,34 ]\n", "{\"a\":1}\n[2]\n34\n"),
                Arguments.of(Format.JSON, "[1,2]\n[3]\n", "[1,2]\n[3]\n"),
                Arguments.of(Format.JSON, "[]", ""),
                Arguments.of(Format.JSON, " \n", ""),
                Arguments.of(Format.NDJSON, "[1,2]\n", "[1,2]\n"),
                Arguments.of(Format.TEXT, "3 disks failed\n\n  café", "3 disks failed\n  café\n"));
    }

    @ParameterizedTest
    @MethodSource("ordinary")
    void readsOrdinaryInput(Format format, String input, String records) throws IOException {
        assertThat(whole(format, input)).isEqualTo(records);
        assertThat(inPieces(format, input, 1)).isEqualTo(records);
    }

    static Stream<Arguments> faulty() {
        return Stream.of(
                Arguments.of("{\"a\":1}\n{\"a\":}\n", "Line 2, column 6"),
                Arguments.of("{\"a\":1}\r\n\r\n{\"é\":1,}", "Line 3, column 8"),
                Arguments.of("{\"a\":1}\n{\"a\":\n{\"a\":3}\n{\"a\":4}\n", "Line 2, column 6"),
                Arguments.of("[1,\n2,\n]", "Line 3, column 1"),
                Arguments.of("[1,2", "Line 1, column 5"),
                Arguments.of("1 2 007", "Line 1, column 6"),
                Arguments.of("2026-12-25", "Line 1, column 5"));
    }

    @ParameterizedTest
    @MethodSource("faulty")
    void namesThePlaceOfAFault(String input, String place) {
        assertThatThrownBy(() -> whole(Format.JSON, input)).hasMessageStartingWith(place + ":");
        assertThatThrownBy(() -> inPieces(Format.JSON, input, 1)).hasMessageStartingWith(place + ":");
    }

    @Test
    void agreeOnRandomInput() {
        RandomJson random = new RandomJson(3);
        for (int i = 0; i < 600; i++) {
            String sound = random.value(3) + (i % 3 == 0 ? "" : "\n" + random.value(2));
            String input = i % 2 == 0 ? sound : random.mutate(sound);
            int piece = 1 + i % 7;
            assertThat(outcome(() -> inPieces(Format.JSON, input, piece)))
                    .as(input)
                    .isEqualTo(outcome(() -> whole(Format.JSON, input)));
        }
    }

    @Test
    void streamsAnArrayTooLargeToLookPast() throws IOException {
        String element = "\"" + "x".repeat(3 << 20) + "\"";
        String array = "[" + String.join(",", Collections.nCopies(7, element)) + "]";
        assertThat(inPieces(Format.JSON, array, 1 << 20).equals((element + "\n").repeat(7)))
                .isTrue();
        assertThatThrownBy(() -> inPieces(Format.JSON, array + "\n[]", 1 << 20))
                .hasMessageContainingAll("Line 2", "ndjson");
    }

    private static String outcome(Callable<String> read) {
        try {
            return read.call();
        } catch (HeadraceException e) {
            return "refused";
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private String whole(Format format, String input) throws IOException {
        UnsafeBuffer body = new UnsafeBuffer(input.getBytes(UTF_8));
        CommitBuilder commit = new CommitBuilder(pool);
        commit.beginBatch("s", "test", new HeaderMapWriter());
        new BodyParser(64).readBody(format, body, 0, body.capacity(), commit);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        JsonOutput out = new JsonOutput(text);
        CommitRecords record = new CommitRecords();
        for (record.wrap(new Commit().wrap(commit.finish(), 0), 1); record.next(); out.raw('\n')) {
            if (record.kind() == PayloadKind.JSON_MULTILINE) {
                out.compact(record.bytes(), record.payloadOffset(), record.payloadLength());
            } else {
                out.raw(record.bytes(), record.payloadOffset(), record.payloadLength());
            }
        }
        out.flush();
        return text.toString(UTF_8);
    }

    private static String inPieces(Format format, String input, int piece) throws IOException {
        InputStream in = new ByteArrayInputStream(input.getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, piece));
            }

            @Override
            public synchronized int available() {
                return 0;
            }
        };
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        JsonOutput out = new JsonOutput(text);
        for (RecordSplitter records = new RecordSplitter(in, format, () -> {}); records.next(); ) {
            records.writeLine(out);
        }
        out.flush();
        return text.toString(UTF_8);
    }
}
