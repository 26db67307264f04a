# Unregisters the managed maisecrets hooks without running maisecrets. The policy stays.
# To register them again: maisecrets @INSTALL@
param(
    [string] $DropIn = '@CLAUDE_CODE_FILE@',
    [string] $Requirements = '@CODEX_FILE@',
    [string] $Copilot = '@COPILOT_FILE@',
    [string] $CopilotLock = '@COPILOT_LOCK_FILE@',
    [string] $Gemini = '@GEMINI_FILE@'
)
$ErrorActionPreference = 'Stop'

# A client does not start with half a file, so the new one takes its place in one step.
function Write-Whole([string] $Path, [string] $Text) {
    $draft = "$Path.$([guid]::NewGuid())"
    [IO.File]::WriteAllText($draft, $Text)
    [IO.File]::Replace($draft, $Path, [NullString]::Value)
}

if (Test-Path -LiteralPath $DropIn) {
    Remove-Item -LiteralPath $DropIn -Force
    Write-Output 'Unregistered from Claude Code'
}

if (Test-Path -LiteralPath $Copilot) {
    Remove-Item -LiteralPath $Copilot -Force
    Write-Output 'Unregistered from Copilot CLI'
}

# That receipt says that the lock on other hooks is ours, and not the company's.
$receipt = Join-Path (Split-Path (Split-Path $Copilot)) 'maisecrets.kept'
if ((Test-Path -LiteralPath $receipt) -and (Test-Path -LiteralPath $CopilotLock)) {
    $text = [IO.File]::ReadAllText($CopilotLock)
    Write-Whole $CopilotLock ($text -creplace '("allowManagedHooksOnly"\s*:\s*)true', '${1}false')
}

if (Test-Path -LiteralPath $Gemini) {
    $text = [IO.File]::ReadAllText($Gemini)
    $theirs = $text -creplace '/\* BEGIN maisecrets \*/[^*]*/\* END maisecrets \*/,?'
    if ($theirs -cne $text) {
        Write-Whole $Gemini $theirs
        Write-Output 'Unregistered from Gemini CLI'
    }
    if ($theirs.Contains('"maisecrets"')) {
        Write-Warning "$Gemini has lost the marks around our hooks; remove them by hand"
    }
}

if (-not (Test-Path -LiteralPath $Requirements)) { exit 0 }
$text = [IO.File]::ReadAllText($Requirements)
if ($text -cnotmatch '(?m)^\s*# BEGIN maisecrets') { exit 0 }

$ours = $false
$header = $false
$kept = foreach ($raw in $text -split '(?<=\n)') {
    $line = $raw.Trim()
    if ($ours -or $line -ceq '# BEGIN maisecrets') {
        $ours = $line -cne '# END maisecrets'
        continue
    }
    $added = $line.EndsWith('# added by maisecrets')
    # Our [features] header stays only for a key that somebody has put below it.
    if ($line.StartsWith('[')) { $header = $added }
    if ($added) { continue }
    if ($header -and $line -and -not $line.StartsWith('#')) {
        "[features]`n"
        $header = $false
    }
    $raw -creplace '^# set aside by maisecrets: '
}
if ($ours) {
    throw "$Requirements lacks the line '# END maisecrets'; remove our hooks by hand"
}

Write-Whole $Requirements (-join $kept)
Write-Output 'Unregistered from Codex'
