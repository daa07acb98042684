package io.headrace.compare;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TablesTest {
    @Test
    void aTargetGoesByMediansAndAMissIsShown() throws IOException {
        Results results = new Results();
        List.of(1000.0, 190.0, 10.0).forEach(rate -> results.add(Measure.BATCHES, "Headrace", rate));
        results.add(Measure.BATCHES, "Redis", 100);
        results.add(Measure.BATCHES, "Kafka", 150);
        results.add(Measure.SINGLES_TAIL, "Headrace", 12_345);
        results.add(Measure.SINGLES_TAIL, "Kafka", Double.POSITIVE_INFINITY);

        assertThat(new ResultTables(results).markdown())
                .contains(
                        "| Redis | ≥ 2× | 1.9× | **missed** |",
                        "| Kafka | ≥ 1.2× | 1.27× | met |",
                        "| Kafka | ≤ 1× | 0× | met |")
                .contains("| Headrace | 190 | 10 | 1,000 |", "| Headrace | 12,300 |", "| Kafka | ∞ |");
        assertThat(new ObjectMapper()
                        .readTree(new ResultTables(results).json())
                        .at("/measures/singles_tail/contenders/Kafka/median")
                        .asText())
                .isEqualTo("unbounded");
    }
}
