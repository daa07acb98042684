package io.headrace.server.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChartHistoryTest {
    @Test
    void itKeepsTheLatestRatesInOrder() {
        ChartHistory history = new ChartHistory(0, Map.of("a", Figures.counting(1000)));
        long total = 1000;
        for (int second = 1; second <= 400; second++) {
            total += second;
            history.add(second * 1000L, Map.of("a", Figures.counting(total)));
        }

        Map<String, Object> charts = history.document("a", 402_000, Figures.counting(total + 14));

        assertThat(charts.get("records"))
                .asInstanceOf(LIST)
                .hasSize(ChartHistory.POINTS + 1)
                .startsWith(41.0, 42.0)
                .endsWith(400.0, 7.0);
        assertThat(charts.get("times")).asInstanceOf(LIST).startsWith(41_000L).endsWith(402_000L);
        assertThat(charts.get("errors")).asInstanceOf(LIST).containsOnly(0.0);
    }

    @Test
    void beyondItsMemoryItSaysWhichNodesAreLeftOutAndReusesTheRoomOfThoseThatGo() {
        ChartHistory history = new ChartHistory(0, Map.of());
        Map<String, Figures> totals = new HashMap<>();
        for (int i = 0; i < ChartHistory.MOST_SERIES; i++) {
            totals.put("n" + i, Figures.counting(1));
        }
        history.add(1000, totals);
        totals = new HashMap<>(totals);
        totals.put("late", Figures.counting(5));
        history.add(2000, totals);
        history.add(3000, Map.of("late", Figures.counting(8)));

        assertThat(history.document("late", 4000, Figures.counting(8)))
                .containsEntry("isPartial", true)
                .containsEntry("records", List.of(0.0, 0.0, 3.0, 0.0));
    }
}
