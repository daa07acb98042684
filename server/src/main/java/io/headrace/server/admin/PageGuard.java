package io.headrace.server.admin;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.kit.config.Address;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Keeps web pages from using the admin listener through a visitor's browser. A page names itself in {@code Origin} or
 * {@code Sec-Fetch-Site}, and one that has pointed its own host name at this machine shows that in {@code Host}.
 */
public final class PageGuard {
    private final Set<String> names = new HashSet<>(Set.of("localhost"));

    public PageGuard(Address listen, List<String> hosts) {
        names.add(nameIn(listen.toString()));
        hosts.forEach(host -> names.add(nameIn(host)));
    }

    /** Throws {@code FORBIDDEN} for a request that another site's page may have made. */
    void check(HttpHeaders headers) {
        for (String host : headers.getAll(HttpHeaderNames.HOST)) {
            String name = nameIn(host);
            if (!names.contains(name) && !NetUtil.isValidIpV4Address(name) && !NetUtil.isValidIpV6Address(name)) {
                throw new HeadraceException(
                        ErrorCode.FORBIDDEN,
                        "Admin does not answer to the name " + Names.quote(name)
                                + ". Use its IP address, or add the name to admin.hosts.");
            }
        }
        String own = "://" + headers.get(HttpHeaderNames.HOST);
        boolean isForeign = headers.getAll(HttpHeaderNames.ORIGIN).stream()
                .anyMatch(origin -> !origin.equalsIgnoreCase("http" + own) && !origin.equalsIgnoreCase("https" + own));
        boolean isEmbedded = headers.get("sec-fetch-site", "").endsWith("-site")
                && !headers.contains("sec-fetch-dest", "document", true);
        if (isForeign || isEmbedded) {
            throw new HeadraceException(
                    ErrorCode.FORBIDDEN,
                    "Another site's page cannot use admin. Use the headrace command, or send no Origin header.");
        }
    }

    private static String nameIn(String host) {
        return host.strip().toLowerCase(Locale.ROOT).replaceFirst("\\.?(:\\d*)?$", "");
    }
}
