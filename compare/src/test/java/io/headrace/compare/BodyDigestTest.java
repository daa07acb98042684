package io.headrace.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BodyDigestTest {
    @Test
    void findsALostARepeatedAndAChangedRecordInAnyOrder() {
        BodyDigest sent = digest("a", "b", "c");

        assertThat(sent.lossesIn(digest("c", "a", "b"))).isEqualTo(new Results.Losses(3, 0, 0));
        assertThat(sent.lossesIn(digest("a", "c"))).isEqualTo(new Results.Losses(3, 1, 0));
        assertThat(sent.lossesIn(digest("a", "b", "b", "c"))).isEqualTo(new Results.Losses(3, 0, 1));
        assertThat(sent.lossesIn(digest("a", "b", "b"))).isEqualTo(new Results.Losses(3, 0, 1));
    }

    private static BodyDigest digest(String... bodies) {
        return BodyDigest.of(Stream.of(bodies).map(body -> body.getBytes(UTF_8)).toList());
    }
}
