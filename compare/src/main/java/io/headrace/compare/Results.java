package io.headrace.compare;

import static java.util.Objects.requireNonNull;

import io.headrace.bench.LossCheck;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** Everything that a comparison has measured. */
final class Results {
    /** One figure from each counted round, in the order run. */
    record Sample(List<Double> rounds) {
        double median() {
            List<Double> sorted = rounds.stream().sorted().toList();
            return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
        }

        double least() {
            return Collections.min(rounds);
        }

        double most() {
            return Collections.max(rounds);
        }
    }

    /** How many records a contender acknowledged, and what became of them. */
    record Losses(long checked, long lost, long unexpected) {}

    /** A target and the figure reached. */
    record GoalVerdict(Measure measure, Measure.Goal target, double reached) {
        boolean isMet() {
            return target.isLeast() ? reached >= target.bound() : reached <= target.bound();
        }
    }

    final Map<Measure, Map<String, Sample>> samples = new EnumMap<>(Measure.class);
    final Map<String, Losses> losses = new LinkedHashMap<>();

    /** All rounds' latencies of single records at half of Redis's peak. */
    final Map<String, Histogram> latencies = new LinkedHashMap<>();

    /** The median round's p99 in microseconds, by the records a second that were offered. */
    final Map<String, Map<Long, Double>> underLoad = new LinkedHashMap<>();

    void add(Measure measure, String subject, double figure) {
        samples.computeIfAbsent(measure, unused -> new LinkedHashMap<>())
                .computeIfAbsent(subject, unused -> new Sample(new ArrayList<>()))
                .rounds()
                .add(figure);
    }

    double median(Measure measure, String subject) {
        return requireNonNull(requireNonNull(samples.get(measure)).get(subject)).median();
    }

    void count(String subject, long records, LossCheck check) {
        count(subject, new Losses(records, check.lost(), check.unexpected()));
    }

    void count(String subject, Losses found) {
        losses.merge(
                subject,
                found,
                (a, b) -> new Losses(a.checked + b.checked, a.lost + b.lost, a.unexpected + b.unexpected));
    }

    boolean isSound() {
        return losses.values().stream().allMatch(each -> each.lost == 0 && each.unexpected == 0);
    }

    /** Those whose contenders were both measured. */
    List<GoalVerdict> verdicts() {
        List<GoalVerdict> verdicts = new ArrayList<>();
        samples.forEach((measure, measured) -> {
            for (Measure.Goal target : measure.targets) {
                String peer = target.peer();
                if (measured.containsKey(target.subject()) && (peer == null || measured.containsKey(peer))) {
                    verdicts.add(new GoalVerdict(
                            measure,
                            target,
                            median(measure, target.subject()) / (peer == null ? 1 : median(measure, peer))));
                }
            }
        });
        return verdicts;
    }
}
