package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessLogTest {
    private static final byte[] LINE =
            "10.0.0.1 - - [25/Dec/2026:09:30:00 +0100] \"GET /a HTTP/1.1\" 200 1 \"-\" \"-\"".getBytes(UTF_8);
    private static final byte[] CUT = "10.0.0.1 - - [25/Dec".getBytes(UTF_8);
    private static final String FIRST =
            "{\"clientip\":\"10.0.0.1\",\"auth\":null,\"timestamp\":\"2026-12-25T09:30:00+01:00\",\"verb\":\"GET\","
                    + "\"request\":\"/a\",\"httpversion\":\"1.1\",\"response\":200,\"bytes\":\"1\",\"agent\":\"-\"}";
    private static final String LAST = FIRST.replace("10.0.0.1", "192.0.2.1").replace("/a", AccessLog.LAST_REQUEST);

    @TempDir
    Path folder;

    @Test
    void aLostARepeatedAndAChangedLineAreAllNoticed() throws IOException {
        AccessLog log = AccessLog.write(folder.resolve("log"), List.of(CUT, LINE), 2L * LINE.length);

        assertThat(losses(log, FIRST, FIRST, LAST)).isEqualTo(new Results.Losses(3, 0, 0));
        assertThat(losses(log, FIRST, LAST)).isEqualTo(new Results.Losses(3, 1, 0));
        assertThat(losses(log, FIRST, FIRST, FIRST, LAST)).isEqualTo(new Results.Losses(3, 0, 1));
        assertThat(losses(log, FIRST, FIRST.replace("+01:00", "Z"), LAST)).isEqualTo(new Results.Losses(3, 0, 1));
    }

    @Test
    void aLogWithoutACombinedLineIsRefused() {
        assertThatThrownBy(() -> AccessLog.write(folder.resolve("log"), List.of(CUT), 1))
                .hasMessageContaining("combined format");
    }

    private Results.Losses losses(AccessLog log, String... lines) throws IOException {
        return log.lossesIn(List.of(Files.write(folder.resolve("out.json"), List.of(lines))));
    }
}
