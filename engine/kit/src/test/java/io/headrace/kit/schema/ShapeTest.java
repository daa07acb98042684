package io.headrace.kit.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.json.JsonCursor;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShapeTest {
    @Test
    void aListWhoseElementsWouldBeMostlyPaddingBecomesAString() {
        Shape shape =
                shapeOf("{\"sparse\":[" + wide(100) + ",{}".repeat(1000) + "],\"dense\":[" + "1,".repeat(1000) + "1]}");
        shape.limitLists(200_000);
        assertThat(shape.child(0).type()).isEqualTo(FieldType.LIST);
        shape.limitLists(100_000);
        assertThat(shape.child(0).type()).isEqualTo(FieldType.STRING);
        assertThat(shape.child(1).type()).isEqualTo(FieldType.LIST);
    }

    @Test
    void aMapThatBecomesAStringGivesAllItsColumnsBack() {
        Shape shape =
                shapeOf("{\"a\":{\"in\":" + wide(1500) + "," + wide(600).substring(1) + ",\"b\":" + wide(1900) + "}");
        assertThat(shape.child(0).type()).isEqualTo(FieldType.STRING);
        assertThat(shape.child(1).keys()).hasSize(1900);
    }

    @Test
    void longPathsCountAgainstTheSchema() {
        assertThat(shapeOf("{\"" + "k".repeat(10_000) + "\":" + wide(200) + "}")
                        .child(0)
                        .type())
                .isEqualTo(FieldType.STRING);
    }

    private static Shape shapeOf(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        Shape shape = new Shape();
        shape.widen(new JsonCursor().wrap(bytes, 0, bytes.length, Map.of()));
        return shape;
    }

    private static String wide(int keys) {
        return IntStream.range(0, keys).mapToObj(i -> "\"k" + i + "\":1").collect(Collectors.joining(",", "{", "}"));
    }
}
