//! Paying once. The ticket is stored before the request is sent, and the request is repeated only where the service
//! surely did not take it.

use std::{
    env,
    time::{Duration, Instant},
};

use base64::prelude::*;
use serde_json::Value;
use shotlock_media::Clip;
use shotlock_model::{Error, ErrorCode, Result, generator::template, job::Ticket, recipe::Recipe};
use shotlock_remote::{Api, Body, Fault, Reach};

use super::{Accepted, Output, Service, State};
use crate::{
    JobContext, JobError,
    ledger::{LONGEST_WAIT, backoff},
    pictures::order_of,
};

/// A service that answers with the picture itself paints it first.
const SUBMIT_PATIENCE: Duration = Duration::from_secs(600);
const UNREACHED_TRIES: u32 = 6;
const THROTTLED_TRIES: u32 = 20;
const UPLOAD_TRIES: u32 = 4;
/// With the backoff, about three minutes without an answer, when asking after a job or looking it up.
const POLL_TRIES: u32 = 12;
const DOWNLOAD_TRIES: u32 = 6;
/// A list may lag behind what was sent.
const LOOK_UPS: u32 = 3;
/// A list of finished jobs shows a lost job only once it has run. That may take this long at the maker's own host, and
/// `LONGEST_JOB_ELSEWHERE` at another.
const LONGEST_JOB: Duration = Duration::from_secs(20 * 60);
const LONGEST_JOB_ELSEWHERE: Duration = Duration::from_secs(30);
const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(5);
/// A state that we do not know may be one that passes.
const UNKNOWN_PATIENCE: Duration = Duration::from_secs(30);
/// How far the service's clock may be behind ours.
const CLOCK_SLACK_MS: i64 = 120_000;

pub(super) struct Purchase<'a> {
    pub service: &'a dyn Service,
    pub api: &'a Api,
    pub recipe: &'a Recipe,
    pub context: &'a JobContext<'a>,
}

impl Purchase<'_> {
    pub(crate) fn see_through(&self) -> Result<Clip, JobError> {
        let ticket = match self.context.ticket {
            Some(ticket) if ticket.id.is_some() => ticket.clone(),
            Some(ticket) => {
                self.look_up(ticket.clone(), &self.input()?, "Shotlock stopped while it was sending this job.")?
            }
            None => return self.buy(),
        };
        self.await_result(&ticket)
    }

    fn input(&self) -> Result<Value, JobError> {
        let offer =
            |path: &std::path::PathBuf| self.context.patiently(UPLOAD_TRIES, || self.service.offer(self.api, path));
        let mut values = self.recipe.values();
        values.extend(self.context.files(self.recipe)?.values(offer)?);
        values.extend(self.context.track_values(self.recipe)?);
        let mut input = template::fill(&order_of(self.recipe)?.template, &values).unwrap_or_default();
        if !input.is_object() {
            input = Value::Object(Default::default());
        }
        template::overlay(&mut input, &self.recipe.settings)?;
        Ok(input)
    }

    fn buy(&self) -> Result<Clip, JobError> {
        let input = self.input()?;
        let (place, body) = self.service.request(self.recipe, &input)?;
        let (mut ticket, answer) = self.submit(&place, &body)?;
        let inline = answer.as_ref().ok().and_then(|answer| self.service.inline(answer));
        let doubt = match answer.map(|answer| self.service.accepted(&answer)) {
            Ok(Some(Accepted::Ticket { id, links })) => {
                (ticket.id, ticket.links) = (Some(id), links);
                if self.context.ledger.keep(&ticket)? {
                    return inline
                        .and_then(|text| self.decode(&text).ok())
                        .map_or_else(|| self.await_result(&ticket), Ok);
                }
                // A job with the same input has looked this one up. Its own request, if that arrived, is ours.
                "Another job with the same input took this one's result.".into()
            }
            Ok(Some(Accepted::Finished(State::Done(Output::Url(url))))) => {
                // The result is stored in the ticket, so that only the download is ever repeated.
                ticket.id = Some(ticket.nonce.clone());
                ticket.links.insert("result".into(), url);
                self.context.ledger.keep(&ticket)?;
                return self.await_result(&ticket);
            }
            Ok(Some(Accepted::Finished(State::Done(Output::Base64(text))))) => {
                return self.decode(&text).map_err(|error| match error.code {
                    // These errors stop the queue, which would otherwise go on buying what it cannot store.
                    ErrorCode::DiskFull | ErrorCode::NoFfmpeg => error.into(),
                    _ => JobError::Ended { why: format!("{error} A retry buys it again."), is_billed: true },
                });
            }
            Ok(Some(Accepted::Finished(state))) => return Err(self.ending(state, &ticket)),
            Ok(None) => format!("{} answered without naming a job.", self.api.base()),
            Err(fault) => fault.message,
        };
        self.await_result(&self.look_up(Ticket { id: None, links: Default::default(), ..ticket }, &input, &doubt)?)
    }

    /// The fault, where there is one, leaves it open whether the service took the job.
    fn submit(&self, place: &str, body: &Body) -> Result<(Ticket, Result<Value, Fault>), JobError> {
        let mut refusals = 0;
        loop {
            let ticket = self.context.new_ticket(self.recipe)?;
            self.context.ledger.note("Sending");
            let fault = match self.api.post_within(place, body, SUBMIT_PATIENCE) {
                Err(fault) if !fault.leaves_doubt() => fault,
                Err(fault) => {
                    // An outage must not put a whole batch in doubt at once.
                    self.context.ledger.hold_off(fault.retry_after.unwrap_or_else(|| backoff(1)).min(LONGEST_WAIT))?;
                    return Ok((ticket, Err(fault)));
                }
                answer => return Ok((ticket, answer)),
            };
            let tries = if fault.reach == Reach::Unreached { UNREACHED_TRIES } else { THROTTLED_TRIES };
            let wait = fault.retry_after.unwrap_or_else(|| backoff(refusals));
            refusals += 1;
            let goes_on = fault.is_passing() && refusals < tries && wait <= LONGEST_WAIT;
            if goes_on || fault.is_throttle() {
                self.context.ledger.hold_off(wait.min(LONGEST_WAIT))?;
            }
            self.context.ledger.withdraw(&ticket)?;
            if !goes_on {
                return Err(fault.into());
            }
            self.context.ledger.note(&format!("Waiting: {}", fault.message));
        }
    }

    /// Finds the request in the service's list. Any request with the same input that no other job holds will do.
    fn look_up(&self, ticket: Ticket, input: &Value, doubt: &str) -> Result<Ticket, JobError> {
        self.context.ledger.note("Looking it up");
        let since =
            jiff::Timestamp::from_second((ticket.sent_ms - CLOCK_SLACK_MS) / 1000).unwrap_or_default().to_string();
        let mut outcome = "It is not in the service's list, which may be incomplete".to_owned();
        let last_ms = ticket.sent_ms.saturating_add(self.time_to_be_listed().as_millis() as i64);
        for nth in (0..).take_while(|&nth| nth < LOOK_UPS || jiff::Timestamp::now().as_millisecond() < last_ms) {
            self.context.rest(backoff(nth).min(SLOWEST_POLL))?;
            let listed = match self.context.patiently(POLL_TRIES, || self.service.list(self.api, &ticket, &since)) {
                Ok(Some(listed)) => listed,
                Ok(None) => {
                    outcome = "The service keeps no list to look it up in".into();
                    break;
                }
                Err(fault) => {
                    self.context.check_cancel()?;
                    outcome = format!("It could not be looked up: {}", fault.message.trim_end_matches('.'));
                    break;
                }
            };
            for found in listed.into_iter().filter(|listed| is_same_input(input, &listed.input)) {
                let found = Ticket { id: Some(found.id), looked_up: true, replaceable: false, ..ticket.clone() };
                if self.context.ledger.keep(&found)? {
                    return Ok(found);
                }
            }
        }
        if ticket.replaceable {
            return Err(JobError::Again);
        }
        Err(JobError::Uncertain(format!(
            "{doubt} {outcome}, so it may have been bought. Look on the service's own page: give the job its id there, or retry to buy it again."
        )))
    }

    /// How long after it was sent a job may still be missing from the service's list.
    fn time_to_be_listed(&self) -> Duration {
        let chosen = env::var("SHOTLOCK_LOOK_UP_SECONDS").ok().and_then(|seconds| seconds.parse::<u32>().ok());
        match chosen {
            _ if !self.service.lists_only_finished_jobs() => Duration::ZERO,
            Some(seconds) => Duration::from_secs(seconds.into()),
            None if self.api.base() == self.service.facts().home => LONGEST_JOB,
            None => LONGEST_JOB_ELSEWHERE,
        }
    }

    fn await_result(&self, ticket: &Ticket) -> Result<Clip, JobError> {
        let (id, facts) = (ticket.id.as_deref().unwrap_or_default(), self.service.facts());
        let mut gap = if self.api.base() == facts.home { facts.poll_gap } else { FIRST_POLL };
        let (mut failed_downloads, mut unknown_since, mut missed) = (0, None, 0);
        let kept = |fault: Fault, next: &str| match Error::from(fault) {
            error if ![ErrorCode::Failed, ErrorCode::BadMedia].contains(&error.code) => error.into(),
            _ if ticket.replaceable => JobError::Again,
            error => JobError::Failed(Error::failed(format!("{error} {}", what_a_retry_does(next)))),
        };
        loop {
            let poll = || match (ticket.links.get("result"), id) {
                (Some(url), _) => Ok(State::Done(Output::Url(url.clone()))),
                (None, id) => self.service.poll(self.api, ticket, id),
            };
            let state = match self.context.patiently(POLL_TRIES, poll) {
                Err(fault) if matches!(fault.status(), Some(404 | 410)) => State::Gone,
                polled => polled.map_err(|fault| kept(fault, "asks after it again"))?,
            };
            let since = unknown_since.take();
            match state {
                State::Waiting(words) => self.context.ledger.note(&words),
                State::Running(fraction) => {
                    self.context.ledger.note("Running at the service");
                    self.context.progress.step((fraction.unwrap_or(0.0).clamp(0.0, 1.0) * 95.0) as u32, 100)?;
                }
                State::Done(Output::Base64(text)) => {
                    return self.decode(&text).map_err(|error| kept(error.into(), "fetches it again"));
                }
                State::Done(Output::Url(url)) => match self.context.download(self.api, &url, self.recipe) {
                    Ok(clip) => return Ok(clip),
                    // Each new poll may renew the address.
                    Err(fault) if fault.reach != Reach::Here && failed_downloads + 1 < DOWNLOAD_TRIES => {
                        self.context
                            .rest(fault.retry_after.unwrap_or_else(|| backoff(failed_downloads)).min(LONGEST_WAIT))?;
                        failed_downloads += 1;
                        continue;
                    }
                    Err(fault) => return Err(kept(fault, "downloads it again")),
                },
                State::Unknown(name) if since.is_none_or(|since: Instant| since.elapsed() < UNKNOWN_PATIENCE) => {
                    self.context.ledger.note(&format!("The service says \"{name}\""));
                    unknown_since = since.or(Some(Instant::now()));
                }
                // A job that was only just accepted may not be known to every one of the service's servers.
                State::Gone if missed + 1 < LOOK_UPS => missed += 1,
                ended => return Err(self.ending(ended, ticket)),
            }
            self.context.rest(gap)?;
            gap = gap.max(gap.mul_f64(1.5).min(SLOWEST_POLL));
        }
    }

    fn decode(&self, text: &str) -> Result<Clip> {
        let bytes = BASE64_STANDARD.decode(text).or_else(|_| BASE64_URL_SAFE.decode(text));
        self.context.collect_bytes(
            &bytes.map_err(|cause| Error::failed("The service's result is not base64.").caused_by(cause))?,
            self.recipe,
        )
    }

    fn ending(&self, state: State, ticket: &Ticket) -> JobError {
        let ended = |why: &str, is_billed| {
            let why = format!("{} {}. A retry buys it again.", ticket.kind.title(), why.trim_end_matches('.'));
            JobError::Ended { why, is_billed }
        };
        match state {
            State::Cancelled | State::Gone | State::Failed { .. } if ticket.replaceable => JobError::Again,
            State::Failed { why, is_billed } => ended(&format!("did not make it: {why}"), is_billed),
            State::Cancelled => ended("says that it was cancelled there", true),
            State::Gone => JobError::Uncertain(format!(
                "{} knows no job {}. Check the id and the key's account. {}",
                ticket.kind.title(),
                ticket.id.as_deref().unwrap_or_default(),
                what_a_retry_does("asks again")
            )),
            State::Unknown(name) => JobError::Uncertain(format!(
                "The service says \"{name}\", a state that Shotlock does not know. {}",
                what_a_retry_does("asks again")
            )),
            State::Waiting(_) | State::Running(_) | State::Done(_) => {
                JobError::Uncertain("The service answered without naming a job.".into())
            }
        }
    }
}

fn what_a_retry_does(does: &str) -> String {
    format!("The ticket is kept: a retry {does}, and buys nothing. To buy it again, cancel it first.")
}

/// A list may add defaults, shorten a file's data, or have another address for a file that was uploaded again.
fn is_same_input(ours: &Value, listed: &Value) -> bool {
    match (ours, listed) {
        (Value::Object(ours), Value::Object(listed)) => {
            ours.iter().all(|(name, value)| listed.get(name).is_some_and(|other| is_same_input(value, other)))
        }
        (Value::Array(ours), Value::Array(listed)) => {
            ours.len() == listed.len() && ours.iter().zip(listed).all(|(ours, listed)| is_same_input(ours, listed))
        }
        (Value::String(ours), Value::String(listed)) if ours.starts_with("data:") => {
            !listed.starts_with("data:") || ours.starts_with(listed.trim_end_matches(['.', '…']))
        }
        (Value::String(ours), Value::String(_)) if ours.starts_with("http") && !ours.contains(' ') => true,
        (Value::Number(ours), Value::Number(listed)) => ours.as_f64() == listed.as_f64(),
        _ => ours == listed,
    }
}
