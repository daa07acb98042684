package io.headrace.compare;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BodiesTest {
    @Test
    void clicksHaveOneSizeAndARandomId() {
        assertThat(texts(Bodies.clicks(1_000_000)))
                .hasSize(10_000)
                .doesNotHaveDuplicates()
                .allMatch(click -> click.length() == Bodies.CLICK_BYTES)
                .allMatch(click -> click.matches(".*\"id\":\"[0-9a-f]{8,}\"}"));
    }

    @Test
    void ordersHaveOneSizeAndFillWholeRequests() {
        assertThat(texts(Bodies.orders(1_100_000, 500)))
                .hasSize(4000)
                .doesNotHaveDuplicates()
                .allMatch(order -> order.length() == Bodies.ORDER_BYTES)
                .allMatch(order -> order.matches(".*\"note\":\"[a-z ]+\"}"));
    }

    private static List<String> texts(List<byte[]> bodies) {
        return bodies.stream().map(body -> new String(body, US_ASCII)).toList();
    }
}
