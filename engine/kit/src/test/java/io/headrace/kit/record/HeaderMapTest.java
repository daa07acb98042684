package io.headrace.kit.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.record.HeaderMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HeaderMapTest {
    @Test
    void givesBackWhatWasPutWhateverItsLengthOrScript() {
        Map<String, String> headers = Map.of(
                "",
                "no name",
                "a",
                "",
                "ab",
                "Łódź 🙂",
                "größe",
                "x".repeat(127),
                "b",
                "y".repeat(128),
                "c",
                "z".repeat(70_000));
        HeaderMapWriter writer = new HeaderMapWriter().put("stale", "entry").clear();
        headers.forEach(writer::put);

        HeaderMap map = new HeaderMap().wrap(writer.bytes(), 0, writer.length());

        headers.forEach((name, value) -> assertThat(map.get(name)).isEqualTo(value));
        assertThat(map.get("abc")).isNull();
        assertThat(map.get("stale")).isNull();
    }
}
