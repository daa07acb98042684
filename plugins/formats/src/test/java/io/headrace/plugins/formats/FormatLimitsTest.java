package io.headrace.plugins.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.engine.HeapShare;
import io.headrace.engine.RecordFault;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.RecordBounds;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records that would take more heap or stack than there is are refused by a limit, and those just within it are not. */
class FormatLimitsTest {
    @ParameterizedTest
    @ValueSource(strings = {"sdc", "xml"})
    void aRecordThatGrowsPastItsShareOfTheHeapIsRefused(String format) {
        String json = "{\"" + "k".repeat(1000) + "\":[" + "1,".repeat(RecordBounds.WRITTEN_BYTES / 1000) + "1]}";
        assertRefused(format, json, "RECORD_TOO_LARGE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sdc", "xml"})
    void nestingIsWrittenUpToItsLimit(String format) throws IOException {
        assertThat(InMemory.write(Format.parse(format), nested(1024))).contains("core");
        assertRefused(format, nested(1025), "JSON_TOO_DEEP");
    }

    @Test
    void aCsvRowHasAColumnLimitBothWays() throws IOException {
        String csv = InMemory.write(Format.parse("csv"), wide("k", 100_000), "{\"k7\":2,\"k1\":3}");
        assertThat(csv).endsWith("\n,3,,,,,,2" + ",".repeat(99_992) + "\n");
        assertThat(InMemory.read(Format.parse("csv"), csv, Map.of()))
                .hasSize(2)
                .first()
                .isEqualTo(wide("k", 100_000).replace(":1", ":\"1\""));
        assertRefused("csv", wide("k", 100_001), "TOO_MANY_COLUMNS");
        assertThatThrownBy(() -> InMemory.read(Format.parse("csv"), "a,b\n" + "1,".repeat(200_000) + "\n", Map.of()))
                .hasMessageContaining("Line 2: a row may have 100000 cells");
    }

    @Test
    void anElementHasAnAttributeLimit() throws IOException {
        assertThat(InMemory.write(Format.parse("xml"), wide("attr|k", 10_000))).contains(" k9999=\"1\">");
        assertRefused("xml", wide("attr|k", 10_001), "RECORD_TOO_LARGE");
    }

    @Test
    void aChangeMessageIsHeldToItsShareOfTheHeap() {
        String rows = "{},".repeat(HeapShare.part(4 * 600));
        assertThatThrownBy(() -> InMemory.read(
                        Format.JSON, "{\"type\":\"INSERT\",\"data\":[" + rows + "{}]}", Map.of("envelope", "canal")))
                .hasMessageContaining("a quarter of the heap");
    }

    private static void assertRefused(String format, String json, String code) {
        assertThatThrownBy(() -> InMemory.write(Format.parse(format), json))
                .isInstanceOfSatisfying(
                        RecordFault.class, fault -> assertThat(fault.code()).isEqualTo(code));
    }

    private static String nested(int levels) {
        return "{\"a\":".repeat(levels) + "\"core\"" + "}".repeat(levels);
    }

    private static String wide(String prefix, int keys) {
        return IntStream.range(0, keys)
                .mapToObj(i -> "\"" + prefix + i + "\":1")
                .collect(Collectors.joining(",", "{", "}"));
    }
}
