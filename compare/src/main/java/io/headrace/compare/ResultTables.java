package io.headrace.compare;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Results as Markdown and as JSON. */
record ResultTables(Results results) {
    String markdown() {
        StringBuilder text = new StringBuilder(
                "| Work | Contender | Divided by | Target | Reached | |\n|---|---|---|---|---|---|\n");
        for (Results.GoalVerdict verdict : results.verdicts()) {
            Measure.Goal target = verdict.target();
            String unit = target.peer() == null ? " " + verdict.measure().unit : "×";
            row(
                    text,
                    verdict.measure().title,
                    target.subject(),
                    requireNonNullElse(target.peer(), ""),
                    (target.isLeast() ? "≥ " : "≤ ") + number(target.bound()) + unit,
                    number(verdict.reached()) + unit,
                    verdict.isMet() ? "met" : "**missed**");
        }
        text.append("\n| Work | Contender | Median | Least | Most |\n|---|---|---|---|---|\n");
        results.samples.forEach((measure, samples) -> {
            String title = measure.title + " (" + measure.unit + ")";
            for (Map.Entry<String, Results.Sample> each : samples.entrySet()) {
                Results.Sample sample = each.getValue();
                row(text, title, each.getKey(), number(sample.median()), number(sample.least()), number(sample.most()));
                title = "";
            }
        });
        text.append("\n| Contender | Records checked | Lost | Repeated or changed |\n|---|---|---|---|\n");
        results.losses.forEach((name, losses) ->
                row(text, name, whole(losses.checked()), whole(losses.lost()), whole(losses.unexpected())));
        return text.toString();
    }

    String json() {
        Map<String, Object> measures = new LinkedHashMap<>();
        results.samples.forEach((measure, samples) -> {
            Map<String, Object> rounds = new LinkedHashMap<>();
            samples.forEach((name, sample) -> rounds.put(
                    name,
                    Documents.object(
                            "median",
                            finite(sample.median()),
                            "rounds",
                            sample.rounds().stream().map(ResultTables::finite).toList())));
            measures.put(
                    key(measure), Documents.object("title", measure.title, "unit", measure.unit, "contenders", rounds));
        });
        Map<String, Object> losses = new LinkedHashMap<>();
        results.losses.forEach((name, each) -> losses.put(
                name,
                Documents.object("checked", each.checked(), "lost", each.lost(), "unexpected", each.unexpected())));
        List<Map<String, Object>> targets = results.verdicts().stream()
                .map(each -> Documents.object(
                        "measure",
                        key(each.measure()),
                        "of",
                        each.target().subject(),
                        "over",
                        requireNonNullElse(each.target().peer(), ""),
                        each.target().isLeast() ? "least" : "most",
                        each.target().bound(),
                        "reached",
                        finite(each.reached()),
                        "met",
                        each.isMet()))
                .toList();
        return Documents.writeIndented(Documents.object(
                        "targets",
                        targets,
                        "measures",
                        measures,
                        "p99MicrosByOfferedRate",
                        results.underLoad,
                        "losses",
                        losses))
                + "\n";
    }

    /** To three significant digits, which is more than a run repeats to. */
    static String number(double value) {
        if (!Double.isFinite(value)) {
            return "∞";
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return rounded.scale() <= 0 ? whole(rounded.longValue()) : rounded.toPlainString();
    }

    /** JSON has no infinity. */
    private static Object finite(double value) {
        return Double.isFinite(value) ? value : "unbounded";
    }

    private static String whole(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    private static String key(Measure measure) {
        return measure.name().toLowerCase(Locale.ROOT);
    }

    private static void row(StringBuilder text, String... cells) {
        text.append("| ").append(String.join(" | ", cells)).append(" |\n");
    }
}
