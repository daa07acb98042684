package io.headrace.plugins.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.testkit.FormatSuite;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;

class FormatSuitesTest {
    private static List<byte[]> texts(String... documents) {
        return Stream.of(documents).map(text -> text.getBytes(UTF_8)).toList();
    }

    @Nested
    class Csv extends FormatSuite {
        @Override
        protected String format() {
            return "csv";
        }

        @Override
        protected List<byte[]> malformed() {
            return texts("a,b\n1,2\n3,4,5\n", "a,b\n1,2\n3,\"open\n");
        }
    }

    @Nested
    class Tsv extends FormatSuite {
        @Override
        protected String format() {
            return "tsv";
        }

        @Override
        protected List<byte[]> malformed() {
            return texts("a\tb\n1\t2\n3\t4\t5\n");
        }
    }

    @Nested
    class Xml extends FormatSuite {
        @Override
        protected String format() {
            return "xml";
        }

        @Override
        protected String record(int number, String text) {
            return "{\"attr|n\":\"" + number + "\",\"text\":[{\"value\":" + text + "}]}";
        }

        @Override
        protected Map<String, String> readOptions() {
            return Map.of("recordElement", "record");
        }

        @Override
        protected List<byte[]> malformed() {
            return texts("<all><record>1</record><record></all>", "<all><record>1</record>");
        }
    }

    @Nested
    class Avro extends FormatSuite {
        @Override
        protected String format() {
            return "avro";
        }

        @Override
        protected List<byte[]> malformed() throws IOException {
            byte[] whole = write(List.of(record(1, "\"x\"")));
            return List.of("not Avro".getBytes(UTF_8), Arrays.copyOf(whole, whole.length - 1));
        }
    }

    @Nested
    class Sdc extends FormatSuite {
        @Override
        protected String format() {
            return "sdc";
        }

        @Override
        protected List<byte[]> malformed() throws IOException {
            byte[] whole = write(List.of(record(1, "\"x\""), record(2, "\"y\"")));
            return List.of("not SDC".getBytes(UTF_8), Arrays.copyOf(whole, whole.length - 10));
        }
    }
}
