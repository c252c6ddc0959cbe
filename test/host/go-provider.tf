terraform {
  required_providers {
    takoform = { source = "tako0614/takoform" }
  }
}

variable "delay" {}

resource "takoform_module_worker" "api" { name = "api" }
resource "takoform_edge_kv_namespace" "cache" { name = "cache" }
resource "takoform_edge_object_bucket" "files" { name = "files" }
resource "takoform_sqlite_database" "db" { name = "db" }

resource "takoform_at_least_once_queue" "jobs" {
  name                      = "jobs"
  message_retention_seconds = 600
  delivery_delay_seconds    = var.delay
}

resource "takoform_worker_bundle" "code" {
  revision_owner = "api"
  main_module    = "index.js"
  modules        = [{ name = "index.js", content_type = "application/javascript+module", content_file = "index.js" }]
  lifecycle { create_before_destroy = true }
}

resource "takoform_static_asset_bundle" "pages" {
  revision_owner = "api"
  files          = [{ path = "index.html", media_type = "text/html", content_file = "index.html" }]
}

resource "takoform_sqlite_migration_set" "schema" {
  revision_owner = "api"
  files          = [{ path = "1.sql", media_type = "application/sql", content_file = "1.sql" }]
}

resource "takoform_sqlite_migration_application" "schema" {
  name          = "schema"
  database      = takoform_sqlite_database.db.name
  migration_set = takoform_sqlite_migration_set.schema.name
}

resource "takoform_worker_version" "current" {
  revision_owner          = "api"
  worker                  = takoform_module_worker.api.name
  bundle                  = takoform_worker_bundle.code.name
  handlers                = ["fetch", "scheduled", "queue"]
  vars_json               = jsonencode({ MODE = "<live>" })
  kv_bindings             = [{ name = "CACHE", target_name = takoform_edge_kv_namespace.cache.name }]
  bucket_bindings         = [{ name = "FILES", target_name = takoform_edge_object_bucket.files.name }]
  sqlite_bindings         = [{ name = "DB", target_name = takoform_sqlite_database.db.name }]
  queue_producer_bindings = [{ name = "JOBS", target_name = takoform_at_least_once_queue.jobs.name }]
  assets = {
    bundle             = takoform_static_asset_bundle.pages.name
    run_worker_first   = false
    not_found_handling = "single_page_application"
  }
  lifecycle { create_before_destroy = true }
}

resource "takoform_worker_deployment" "live" {
  name     = "live"
  worker   = takoform_module_worker.api.name
  versions = [{ worker_version = takoform_worker_version.current.name, weight = 10000 }]
}

resource "takoform_worker_endpoint" "url" {
  name   = "url"
  worker = takoform_worker_deployment.live.worker
}

resource "takoform_worker_custom_domain" "domain" {
  name     = "domain"
  worker   = takoform_worker_deployment.live.worker
  hostname = "api.example.com"
}

resource "takoform_worker_cron_trigger" "nightly" {
  name   = "nightly"
  worker = takoform_worker_deployment.live.worker
  cron   = "${var.delay} 3 * * *"
}

resource "takoform_queue_consumer" "jobs" {
  name                      = "jobs"
  queue                     = takoform_at_least_once_queue.jobs.name
  worker                    = takoform_worker_deployment.live.worker
  max_batch_size            = 10
  max_batch_timeout_seconds = 1
  max_concurrency           = 1
  max_retries               = 3
  retry_delay_seconds       = var.delay
}
