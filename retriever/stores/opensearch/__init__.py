"""The store on an OpenSearch or Elasticsearch cluster. See docs/opensearch.md."""
