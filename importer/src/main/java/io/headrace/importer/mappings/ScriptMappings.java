package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.Map;
import java.util.regex.Pattern;

/** The script origins and evaluators. */
final class ScriptMappings {
    /** A script that counts or indexes its records expects a whole batch. Index 0 alone is how one record is read. */
    private static final Pattern USES_BATCH = Pattern.compile(
            "len\\((sdc\\.)?records\\)(?!\\))|records\\.size\\b|records\\[(?!0]|[a-z]])|records\\.(sort|groupBy|sum|first|last)");

    private static final Pattern COMMENTS = Pattern.compile("(?s)/\\*.*?\\*/|(?m)^\\s*(#|//)[^\\n]*");

    private ScriptMappings() {}

    static void source(Options options, Draft draft) {
        Step step = draft.addSource(language(draft))
                .put("batchSize", options.positive("batchSize"))
                .put("numThreads", options.positive("numThreads"));
        String script = options.choice("script", "");
        step.put("params", params(options.pairs("params", draft::constant), script, draft));
        step.put("script", draft.script(script));
    }

    static void stage(Options options, Draft draft) {
        String script = options.choice("script", "");
        String init = options.choice("initScript", "");
        String destroy = options.choice("destroyScript", "");
        boolean isBatch = options.choice("processingMode", "BATCH").equals("BATCH");
        draft.addStage(language(draft))
                .put("mode", isBatch ? "batch" : "record")
                .put(
                        "params",
                        params(
                                options.pairs("userParams", draft::constant),
                                script + "\n" + init + "\n" + destroy,
                                draft))
                .put("init", code(init).isBlank() ? null : draft.script(init))
                .put("script", draft.script(script))
                .put("destroy", code(destroy).isBlank() ? null : draft.script(destroy));
        if (isBatch && USES_BATCH.matcher(code(script)).find()) {
            draft.undecided(
                    "The script seems to relate the records of a batch to each other, and here each batch has one record. Keep what it needs from earlier records in sdc.state.");
        } else if (isBatch) {
            draft.note("Each batch of a script has one record. Only sdc.state lasts from one record to the next.");
        }
    }

    /** Adds the pipeline's parameters that the script names, since a script sees only its {@code params}. */
    private static Map<String, String> params(Map<String, String> own, String script, Draft draft) {
        String code = code(script);
        if (code.contains("pipelineParameters")) {
            draft.pipeline().parameters().keySet().stream()
                    .filter(code::contains)
                    .forEach(name -> own.computeIfAbsent(name, unused -> draft.constant("${" + name + "}")));
        }
        if (code.contains("sdcRecord")) {
            draft.undecided("record.sdcRecord is not supported. Use record.value and record.attributes.");
        }
        return own;
    }

    private static String code(String script) {
        return COMMENTS.matcher(script).replaceAll("");
    }

    private static String language(Draft draft) {
        return Expressions.lower(draft.stage().className().replaceFirst("D(Source|Processor)$", ""));
    }
}
