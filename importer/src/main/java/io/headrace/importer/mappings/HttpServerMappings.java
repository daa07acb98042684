package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import io.headrace.importer.export.ExportedStage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The origins that listen for HTTP, and their responses. */
final class HttpServerMappings {
    private HttpServerMappings() {}

    static void server(Options options, Draft draft) {
        Step step = listen(options, draft, "http");
        Step body = new Step(Step.Role.SOURCE, step.id(), null).put("stream", step.id());
        ReadFormats.carry(options, draft, body);
        body.keys().entrySet().removeIf(key -> {
            boolean isOption = !key.getKey().matches("stream|format");
            if ((isOption && !Set.<Object>of(",", false).contains(key.getValue()))
                    || key.getKey().equals("header")) {
                draft.undecided("A webhook has no reading option '" + key.getKey()
                        + "'. Read the body as text, and add a parse stage.");
            }
            return isOption;
        });
        applicationIds(options, draft, body);
        step.put("webhooks", Map.of("/*", body.keys()));
    }

    static void restService(Options options, Draft draft) {
        Options response = options.group("responseConfig");
        Step step = listen(options, draft, "rest-service").put("wrap", !response.flag("sendRawResponse", false));
        applicationIds(options, draft, step);
        ExportedStage errors = draft.pipeline().errorStage();
        if (errors != null && errors.isErrorResponse()) {
            step.put(
                    "errorStatus",
                    errors.settings()
                            .getOrDefault("statusCode", MissingNode.getInstance())
                            .asInt(500));
        }
        response.choice("dataFormat", "JSON", Map.of("JSON", true));
        response.skip("dataGeneratorFormatConfig\\..*");
        if (!options.choice("dataFormat", "JSON").equals("JSON")) {
            draft.undecided(
                    "The source reads each body as its Content-Type says, with no reading options. Make sure that clients send that header.");
        }
        options.skip("dataFormatConfig\\..*");
        draft.note(
                "A request whose record fails is answered with the error's code and message, and not with the record.");
    }

    static void response(Options options, Draft draft) {
        Map<String, Object> attributes = new LinkedHashMap<>();
        Object status = options.positive("statusCode");
        if (status != null && !status.equals(200L)) {
            attributes.put("responseStatusCode", status);
        }
        options.pairs("headers", draft::constant)
                .forEach((name, value) -> attributes.put("responseHeader_" + name, value));
        if (!attributes.isEmpty()) {
            draft.addStage("expression").put("attributes", attributes);
        }
        draft.addTarget("response");
    }

    private static Step listen(Options options, Draft draft, String type) {
        draft.note(
                "The source listens on 127.0.0.1 only. To take requests from other machines, change 'listen' and add tokens.");
        return draft.addSource(type).put("listen", "127.0.0.1:" + requireNonNullElse(options.positive("port"), 8000));
    }

    private static void applicationIds(Options options, Draft draft, Step step) {
        List<String> ids = new ArrayList<>(options.list("appId"));
        options.rows("appIds").forEach(row -> ids.addAll(row.list("credential|appId")));
        step.put(
                        "applicationIds",
                        ids.stream()
                                .map(id -> draft.secret("application id", id))
                                .toList())
                .put("applicationIdInQuery", options.flag("appIdViaQueryParamAllowed", false) ? true : null);
    }
}
