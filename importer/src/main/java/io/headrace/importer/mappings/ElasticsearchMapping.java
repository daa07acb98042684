package io.headrace.importer.mappings;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The Elasticsearch destination. */
final class ElasticsearchMapping {
    private ElasticsearchMapping() {}

    static void target(Options options, Draft draft) {
        Options security = options.group("securityConfig");
        boolean isSecured = options.flag("useSecurity", false);
        String scheme = isSecured && security.flag("enableSSL", false) ? "https://" : "http://";
        Step step = draft.addTarget("elasticsearch")
                .put(
                        "url",
                        urls(options, draft).stream()
                                .map(url -> draft.constant(draft.resolve(url).contains("://") ? url : scheme + url))
                                .toList())
                .put("index", options.expression("indexTemplate"))
                .put("documentId", options.expression("docIdTemplate"))
                .put("routing", options.expression("routingTemplate"))
                .put(
                        "defaultOperation",
                        options.flag("upsert", false)
                                ? "merge"
                                : Expressions.lower(options.choice("defaultOperation", "INDEX")));
        if (isSecured) {
            security.choice("securityMode", "BASIC", Map.of("BASIC", true));
            String user = security.choice("securityUser", "");
            String password = security.secret("securityPassword");
            if (password == null) {
                Logins.split(user, draft).forEach(step::put);
            } else {
                step.put("user", draft.secret("user", user)).put("password", password);
            }
            security.skip("aws\\w+|endpoint");
        } else {
            security.skip(".*");
        }
        if (!options.choice("typeTemplate", "_doc").equals("_doc")) {
            draft.note("The mapping type is left out, since current versions of Elasticsearch have none.");
        }
        if (!options.choice("rawAdditionalProperties", "").matches("[{}\\s]*")) {
            draft.lacks("rawAdditionalProperties", "");
        }
        DatabaseMappings.noteUnsupportedOperations(options, draft);
    }

    private static List<String> urls(Options options, Draft draft) {
        String port = options.choice("port", "");
        List<String> urls = options.list("httpUris|httpUri|serverUrl").stream()
                .flatMap(each -> Stream.of(each.split("\\s*,\\s*")))
                .filter(url -> !url.equals("hostname:port"))
                .map(url -> port.isEmpty() || draft.resolve(url).matches(".*:\\d+/?") ? url : url + ":" + port)
                .toList();
        List<String> transportAddresses = options.list("uris");
        options.skip("clusterName|configs|shieldTransportSsl"
                + (options.flag("useShield", false) ? "" : "|shieldUser")); // These belong to the transport protocol.
        if (!urls.isEmpty()) {
            return urls;
        }
        draft.note(
                "Headrace speaks HTTP and not the transport protocol, so 'url' has each node's usual HTTP port, 9200.");
        return transportAddresses.stream()
                .map(address -> address.replaceFirst("(:\\d+)?$", ":9200"))
                .toList();
    }
}
