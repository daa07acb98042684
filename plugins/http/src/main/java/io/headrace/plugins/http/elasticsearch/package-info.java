/** The target for Elasticsearch and OpenSearch, which calls their REST API through the HTTP client of the parent package. */
@NullMarked
package io.headrace.plugins.http.elasticsearch;

import org.jspecify.annotations.NullMarked;
