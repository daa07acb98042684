package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The HTTP Client origin, processor and destination. */
final class HttpClientMappings {
    private HttpClientMappings() {}

    static void source(Options options, Draft draft) {
        Step step = draft.addSource("http-client");
        request(options, draft, step, "GET", draft::constant);
        String mode = options.choice("httpMode", "STREAMING");
        String interval = options.duration("pollingInterval", "ms");
        step.put("mode", mode.equals("STREAMING") ? "stream" : "poll")
                .put("interval", mode.equals("POLLING") ? interval : null);
        if (mode.equals("BATCH")) {
            draft.note("The source polls every minute. Use 'headrace run --once' to fetch once and exit.");
        }
        paging(options.group("pagination"), draft, step);
        options.skip("responseStatusActionConfigs|responseTimeoutActionConfig\\.\\w+");
        draft.note("The source retries every failed request until it succeeds, whatever the status.");
        ReadFormats.carry(options, draft, step);
    }

    static void stage(Options options, Draft draft) {
        Step step = draft.addStage("http-client");
        request(options, draft, step, "GET", draft::expression);
        step.put("into", options.path("outputField")).put("headerPrefix", options.text("headerAttributePrefix"));
        options.choice("headerOutputLocation", "HEADER", Map.of("HEADER", true, "NONE", true));
        options.choice("missingValuesBehavior", "PASS_RECORD_ON", Map.of("PASS_RECORD_ON", true));
        options.choice("dataFormat", "JSON", Map.of("JSON", true));
        options.choice("pagination.mode", "NONE", Map.of("NONE", true));
        options.choice("multipleValuesBehavior", "FIRST_ONLY", Map.of("FIRST_ONLY", true));
        Map<String, String> actions = new LinkedHashMap<>();
        for (Options row : options.rows("responseStatusActionConfigs")) {
            actions.put(row.choice("statusCode", "500"), action(row));
            row.skip("maxNumRetries");
        }
        actions.remove("500", "retry");
        step.put("onStatus", actions).put("onTimeout", action(options.group("responseTimeoutActionConfig")));
        options.skip("dataFormatConfig\\..*|pagination\\..*|headerOutputField");
        draft.note("The field gets the whole answer. A request is retried three times, unless you set 'retries'.");
    }

    static void target(Options options, Draft draft) {
        Step step = draft.addTarget("http-client");
        request(options, draft, step, "POST", draft::expression);
        boolean isArray = options.choice("jsonMode", "MULTIPLE_OBJECTS").equals("ARRAY_OBJECTS");
        boolean isBatched = options.flag("singleRequestPerBatch", false);
        WriteFormats.toMessages(
                options.choice("dataFormat", "JSON"),
                options,
                draft,
                step,
                Map.of("JSON", isBatched && !isArray ? "ndjson" : "json"));
        if (isBatched) {
            step.put("batchSize", 1000);
        } else if (isArray) {
            draft.undecided(
                    "A single record is sent as it is, and not inside an array. Set a 'batchSize' above 1 to send arrays.");
        }
    }

    private static void request(
            Options options, Draft draft, Step step, String usualMethod, UnaryOperator<String> carrier) {
        String method = options.choice("httpMethod", usualMethod);
        Map<String, String> headers = options.pairs("headers", carrier);
        step.put("url", carrier.apply(options.choice("resourceUrl", "")));
        if (method.equals("EXPRESSION")) {
            draft.undecided("The method cannot be an expression. Write a step for each method, with 'when'.");
        } else {
            step.put("method", method.equals(usualMethod) ? null : Expressions.lower(method));
        }
        String body = options.choice("requestBody|requestData", "");
        String contentType = options.choice("defaultRequestContentType", "application/json");
        if (!body.isEmpty() && !method.matches("GET|HEAD")) {
            step.put("body", carrier.apply(body));
            if (!contentType.equals("application/json")
                    && headers.keySet().stream().noneMatch("content-type"::equalsIgnoreCase)) {
                headers.put("Content-Type", contentType);
            }
        }
        step.put("headers", headers).put("timeout", options.duration("readTimeoutMillis|requestTimeoutMillis", "ms"));
        Options login = options.group("basicAuth");
        Boolean hasLogin = options.choice("authType", "NONE", Map.of("NONE", false, "BASIC", true, "UNIVERSAL", true));
        if (Boolean.TRUE.equals(hasLogin)) {
            step.put("user", login.text("username")).put("password", login.secret("password"));
        }
        login.skip(".*");
        options.skip("methodExpression");
        if (String.valueOf(step.keys().get("url")).startsWith("https:")) {
            options.skip("tlsEnabled"); // A key store or trust store of its own is still reported.
            Stream.of("keyStoreFilePath", "trustStoreFilePath")
                    .filter(store -> !options.choice(store, "").isEmpty())
                    .forEach(store -> draft.lacks(store, ""));
        }
    }

    private static String action(Options row) {
        String action = row.choice("action", "RETRY");
        row.skip("maxNumRetries");
        return row.flag("passRecord", false)
                ? "pass"
                : action.startsWith("RETRY") ? "retry" : action.equals("STAGE_ERROR") ? "stall" : "error";
    }

    private static void paging(Options options, Draft draft, Step step) {
        String mode = options.choice("mode", "NONE");
        if (mode.equals("LINK_HEADER")) {
            step.put("paging", Map.of("by", "link"));
        } else if (mode.equals("LINK_FIELD")) {
            step.put(
                    "paging",
                    new TreeMap<>(Map.of("by", "url", "field", draft.path(options.choice("nextPageFieldPath", "/")))));
            draft.note("Paging ends at a page whose link is missing or empty. The stop condition is not used.");
        } else if (!mode.equals("NONE")) {
            draft.undecided("Take ${startAt} out of the URL, and add paging: {by: "
                    + (mode.equals("BY_PAGE") ? "page" : "offset") + ", parameter: NAME}.");
        }
        if (mode.equals("NONE")) {
            options.skip(".*");
        } else {
            step.put("records", options.path("resultFieldPath"));
            options.skip("nextPageFieldPath|stopCondition|startAt");
        }
    }
}
