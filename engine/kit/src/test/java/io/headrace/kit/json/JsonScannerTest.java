package io.headrace.kit.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headrace.engine.RandomJson;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class JsonScannerTest {
    private static final JsonFactory JACKSON = new JsonFactory();

    @Test
    void agreesWithJacksonOnSoundAndBrokenDocuments() {
        RandomJson random = new RandomJson(1);
        int refused = 0;
        for (int i = 0; i < 40_000; i++) {
            String json = "[" + random.value(3) + "]";
            json = i % 4 == 0 ? json : random.mutate(json);
            boolean accepted = accepts(json.getBytes(UTF_8));
            assertThat(accepted).as(json).isEqualTo(jacksonAccepts(json));
            refused += accepted ? 0 : 1;
        }
        assertThat(refused).isBetween(10_000, 30_000);
    }

    @Test
    void agreesWithTheJdkOnWhatIsUtf8() {
        int[] edges = {
            0x41, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5,
            0xFF
        };
        Random random = new Random(2);
        for (int i = 0; i < 50_000; i++) {
            byte[] json = "\"0123456789abcdef\"".getBytes(UTF_8);
            for (int at = 1 + random.nextInt(12), left = 1 + random.nextInt(4); left > 0; left--) {
                json[at++] = (byte) edges[random.nextInt(edges.length)];
            }
            boolean survivesDecoding = Arrays.equals(new String(json, UTF_8).getBytes(UTF_8), json);
            assertThat(accepts(json)).as(HexFormat.of().formatHex(json)).isEqualTo(survivesDecoding);
        }
    }

    @Test
    void callsEveryPrefixOfASoundDocumentCutOff() {
        byte[] json = "{\"a\": [1.5e3, true, null, \"é\\u00e9\"], \"b\": {}}".getBytes(UTF_8);
        for (int i = 0; i < json.length; i++) {
            int end = i;
            SyntaxFault fault = catchThrowableOfType(
                    SyntaxFault.class, () -> new JsonScanner(8).scan(new UnsafeBuffer(json), 0, end));
            assertThat(fault.isCutOff()).as("after %d bytes", end).isTrue();
        }
    }

    @Test
    void allowsNestingUpToTheLimitAndNoFurther() {
        assertThat(accepts(("[".repeat(512) + "]".repeat(512)).getBytes(UTF_8))).isTrue();
        assertThat(accepts(("[".repeat(513) + "]".repeat(513)).getBytes(UTF_8))).isFalse();
    }

    private static boolean accepts(byte[] json) {
        UnsafeBuffer bytes = new UnsafeBuffer(json);
        try {
            int end = new JsonScanner(512).scan(bytes, JsonScanner.skipSpace(bytes, 0, json.length), json.length);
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
